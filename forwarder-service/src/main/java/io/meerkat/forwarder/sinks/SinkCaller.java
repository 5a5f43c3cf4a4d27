package io.meerkat.forwarder.sinks;

import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.Caller;
import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import io.meerkat.messages.AlarmNotice;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.AlarmMirror;
import io.meerkat.model.definition.Call;
import io.meerkat.model.definition.SinkDefinition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Node;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the calls that deliver one composite event to a sink, and wakes the worker with their result.
 *
 * @param name that of this process, which a report gets as its source since the engine cannot know it
 */
record SinkCaller(Caller caller, Worker worker, Host host, String name) {
    static final CallResult NOTHING_SENT = CallResult.of(CallResult.Verdict.SUCCEEDED, "there was nothing to send");

    /** {@code raise} gives the event that raised the alarm, and is asked only by a sink that needs it. */
    CompletableFuture<CallResult> send(SinkDefinition sink, CompositeEvent event, Supplier<CompositeEvent> raise) {
        return make(wants(sink, event) ? callsFor(sink, event, raise, null) : List.of(), sink, event);
    }

    /** Has a mirror hide an active alarm, or show it again. */
    CompletableFuture<CallResult> send(
            SinkDefinition sink, AlarmNotice notice, CompositeEvent carrier, CompositeEvent raise) {
        String hiddenAs = notice == AlarmNotice.HEARD ? null : Node.spelling(notice);
        return make(callsFor(sink, raise, () -> raise, hiddenAs), sink, carrier);
    }

    /** Has a mirror hide an active alarm that it will hear no more of. */
    CompletableFuture<CallResult> withdraw(SinkDefinition sink, CompositeEvent raise) {
        return make(callsFor(sink, raise, () -> raise, "withdrawn"), sink, raise);
    }

    private CompletableFuture<CallResult> make(List<Call> calls, SinkDefinition sink, CompositeEvent event) {
        String key = new Digest().add(sink.name()).add(event.id()).toId();
        return worker.wokenBy(calls.stream()
                .map(call -> caller.call(call, event.isReport() ? event.ofSource(name) : event, key))
                .reduce((one, other) -> one.thenCombine(other, SinkCaller::firstFailure))
                .orElseGet(() -> CompletableFuture.completedFuture(NOTHING_SENT)));
    }

    private List<Call> callsFor(
            SinkDefinition sink, CompositeEvent event, Supplier<CompositeEvent> raise, @Nullable String hiddenAs) {
        if (sink.call() instanceof AlarmMirror.Alertmanager target) {
            return List.of(Alerts.request(target, event, raise.get(), hiddenAs, host.wall()));
        }
        if (sink.call() instanceof AlarmMirror.HomeAssistant target) {
            return DiscoveredEntities.messages(target, sink.name(), event, hiddenAs);
        }
        return List.of(sink.call());
    }

    /** A mirror pages for what it shows, so it learns of an inhibited alarm only once that is to be heard. */
    private static boolean wants(SinkDefinition sink, CompositeEvent event) {
        return switch (event.state()) {
            case ACKNOWLEDGED -> sink.acknowledgements();
            case RAISED, REMINDER -> !(sink.call() instanceof AlarmMirror) || event.inhibitedBy() == null;
            case MATCHED -> !event.isReport() || !sink.rules().isEmpty();
            case CLEARED -> true;
        };
    }

    private static CallResult firstFailure(CallResult one, CallResult other) {
        return one.verdict() == CallResult.Verdict.SUCCEEDED ? other : one;
    }
}
