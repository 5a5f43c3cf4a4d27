package io.meerkat.decider.deciding;

import io.meerkat.messages.Signal;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.web.EventStream;
import io.meerkat.web.ServerEvent;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The clients that follow a rule's signals. A rule is traced while it has any. Thread-safe. */
final class SignalSubscribers {
    private final Map<String, List<EventStream>> streams = new ConcurrentHashMap<>();

    void add(String rule, EventStream stream) {
        streams.compute(
                rule,
                (unused, before) -> Stream.concat(before == null ? Stream.empty() : before.stream(), Stream.of(stream))
                        .toList());
    }

    /** Returns whether the rule is still watched. */
    boolean remove(String rule, EventStream stream) {
        List<EventStream> left = streams.computeIfPresent(rule, (unused, before) -> {
            List<EventStream> others =
                    before.stream().filter(each -> !each.equals(stream)).toList();
            return others.isEmpty() ? null : others;
        });
        return left != null;
    }

    void tell(Signal.RunChanged signal) {
        send(SignalView.of(signal));
    }

    void tell(CompositeEvent composite) {
        if (streams.containsKey(composite.rule())) {
            send(SignalView.of(composite));
        }
    }

    private void send(SignalView view) {
        streams.getOrDefault(view.rule(), List.of())
                .forEach(stream -> stream.offer(new ServerEvent(null, view.signal(), view)));
    }
}
