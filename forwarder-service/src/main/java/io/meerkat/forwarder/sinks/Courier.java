package io.meerkat.forwarder.sinks;

import io.meerkat.forwarder.history.Filter;
import io.meerkat.forwarder.history.Recorded;
import io.meerkat.forwarder.history.Timeline;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.SinkDefinition;
import io.meerkat.support.outbound.Backoff;
import io.meerkat.support.outbound.CallResult;
import io.meerkat.support.outbound.Caller;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Delivers to one sink, one composite event at a time. It moves on only when the target has accepted one or a person
 * has skipped it. Has no thread or clock of its own. Not thread-safe.
 */
final class Courier {
    /** The newest failure, which stays on show after the sink has recovered. */
    record Failure(long at, String compositeId, CallResult result) {}

    /** How the sink stands at one moment. {@code failures} counts those since its last success. */
    record Report(
            SinkPosition position,
            Filter filter,
            int failures,
            long retryAt,
            @Nullable Failure lastFailure) {}

    private record Call(Recorded composite, CompletableFuture<CallResult> result) {}

    private final Backoff backoff;
    private SinkDefinition definition;
    private SinkPosition position;
    private @Nullable Call call;
    private @Nullable Failure lastFailure;
    private @Nullable Recorded stuckAt;
    private int failures;
    private long retryAt;

    Courier(SinkDefinition definition, SinkPosition position, Backoff backoff) {
        this.definition = definition;
        this.position = position;
        this.backoff = backoff;
    }

    SinkPosition position() {
        return position;
    }

    Report report() {
        return new Report(position, Filter.ofRules(definition.rules()), failures, retryAt, lastFailure);
    }

    boolean isCalling() {
        return call != null;
    }

    /** The change may be what mends it, so it is tried again at once. */
    void redefine(SinkDefinition changed) {
        definition = changed;
        forgetFailures();
    }

    /** Gives up on a composite event, but only on the one that it keeps failing to deliver. */
    boolean skip(String compositeId) {
        if (stuckAt == null || !stuckAt.event().id().equals(compositeId)) {
            return false;
        }
        position = position.skipping(stuckAt.seq());
        forgetFailures();
        return true;
    }

    /** Takes in the result of its call, if that has come. */
    void collect(long now) {
        if (call == null || !call.result().isDone()) {
            return;
        }
        Recorded sent = call.composite();
        CallResult result = call.result().join();
        call = null;
        if (sent.seq() <= position.passed()) {
            return;
        }
        if (result.verdict() == CallResult.Verdict.SUCCEEDED) {
            position = position.delivering(sent.seq());
            forgetFailures();
        } else {
            stuckAt = sent;
            lastFailure = new Failure(now, sent.event().id(), result);
            retryAt = now + backoff.millisAfter(++failures);
        }
    }

    /** Starts the next call if one is due. Returns in how many milliseconds a retry is, or {@code Long.MAX_VALUE}. */
    long deliver(long now, Timeline history, Caller caller) {
        if (call != null) {
            return Long.MAX_VALUE;
        }
        // A failure that lies in the future means that the clock was set back, which must not lengthen the pause.
        if (failures > 0 && now < retryAt && lastFailure != null && lastFailure.at() <= now) {
            return retryAt - now;
        }
        var next = history.read(Filter.ofRules(definition.rules()), position.passed(), 1);
        if (next.found().isEmpty()) {
            position = position.passing(next.passed());
            forgetFailures();
        } else {
            Recorded composite = next.found().get(0);
            String key = new Digest()
                    .add(definition.name())
                    .add(composite.event().id())
                    .toId();
            call = new Call(composite, caller.call(definition.http(), composite.event(), key));
        }
        return Long.MAX_VALUE;
    }

    private void forgetFailures() {
        failures = 0;
        stuckAt = null;
    }
}
