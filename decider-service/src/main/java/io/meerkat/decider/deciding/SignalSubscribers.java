package io.meerkat.decider.deciding;

import io.meerkat.messages.Signal;
import io.meerkat.model.Times;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.web.EventStream;
import io.meerkat.web.ServerEvent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
        Map<String, @Nullable Object> data = new LinkedHashMap<>();
        data.put("key", signal.key());
        data.put("time", Times.format(signal.time()));
        data.put("step", signal.step());
        data.put("events", signal.run());
        data.put("reason", signal.reason());
        tell(signal.rule(), signal.change().name(), data);
    }

    void tell(CompositeEvent composite) {
        if (streams.containsKey(composite.rule())) {
            tell(
                    composite.rule(),
                    "FINAL",
                    Map.of(
                            "key",
                            composite.key(),
                            "time",
                            Times.format(composite.time()),
                            "composite",
                            composite.toDocument()));
        }
    }

    private void tell(String rule, String signal, Map<String, ? extends @Nullable Object> details) {
        Map<String, @Nullable Object> data = new LinkedHashMap<>();
        data.put("signal", signal);
        data.put("rule", rule);
        data.putAll(new TreeMap<>(details));
        data.values().removeIf(Objects::isNull);
        streams.getOrDefault(rule, List.of()).forEach(stream -> stream.offer(new ServerEvent(null, signal, data)));
    }
}
