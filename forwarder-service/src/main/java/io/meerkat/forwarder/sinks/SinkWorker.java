package io.meerkat.forwarder.sinks;

import io.meerkat.connectors.core.Backoff;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.forwarder.history.CompositeHistory;
import io.meerkat.host.Host;
import io.meerkat.host.LogLimit;
import io.meerkat.messages.AlarmNotice;
import io.meerkat.messages.DeadLetter;
import io.meerkat.messages.HistoryPosition;
import io.meerkat.messages.Message;
import io.meerkat.messages.SinkState;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.AlarmMirror;
import io.meerkat.model.definition.SinkDefinition;
import io.meerkat.model.event.CompositeEvent;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers to one sink, one composite event at a time. It moves on only when the target has accepted one or that has
 * become a dead letter. It runs ahead of the {@link SinkStates} by what it has yet to report. Not thread-safe.
 */
final class SinkWorker {
    private static final Logger LOG = LoggerFactory.getLogger(SinkWorker.class);

    /** The progress that has yet to be reported to the other replicas. */
    record News(SinkState state, List<DeadLetter> letters) {}

    /** A call under way. {@code letter} is the dead letter that it sends again, if any. */
    private record Call(
            HistoryPosition from,
            HistoryPosition to,
            @Nullable DeadLetter letter,
            CompletableFuture<CallResult> result) {}

    /** A call under way that tells an active alarm again, as is done after each pause of {@code every}. */
    private record Repeat(String alarm, Duration every, CompletableFuture<CallResult> result) {}

    private final CompositeHistory history;
    private final DeadLetters letters;
    private final StandingAlarms standing;
    private final Host host;
    private final LogLimit logLimit;
    private final SinkSettings settings;
    private final Map<String, DeadLetter> unreported = new LinkedHashMap<>();
    private Registered entry;
    private SinkState recorded;
    private SinkState state;
    private @Nullable Call call;
    private @Nullable Repeat repeat;
    private long retryAt;

    SinkWorker(
            Registered entry,
            SinkState recorded,
            CompositeHistory history,
            DeadLetters letters,
            StandingAlarms standing,
            Host host,
            SinkSettings settings) {
        this.entry = entry;
        this.recorded = recorded;
        this.state = recorded;
        this.history = history;
        this.letters = letters;
        this.standing = standing;
        this.host = host;
        this.logLimit = new LogLimit(host, Duration.ofMinutes(1));
        this.settings = settings;
        this.retryAt = inheritedRetry(recorded, host);
    }

    Registered entry() {
        return entry;
    }

    SinkDefinition sink() {
        return (SinkDefinition) entry.definition();
    }

    boolean isCalling() {
        return callUnderWay().isPresent();
    }

    Optional<CompletableFuture<CallResult>> callUnderWay() {
        return call != null
                ? Optional.of(call.result())
                : Optional.ofNullable(repeat).map(Repeat::result);
    }

    /** Has a sink that shows the active alarms send them all again. */
    void repeatSoon() {
        standing.hurry();
    }

    /** The sink's state, if that differs from what has been reported. */
    Optional<News> news() {
        return state.equals(recorded) && unreported.isEmpty()
                ? Optional.empty()
                : Optional.of(new News(state, List.copyOf(unreported.values())));
    }

    /**
     * Takes in the sink's present definition and reported state. {@code acting} says whether this replica holds the
     * lease.
     */
    void follow(Registered defined, SinkState now, boolean acting) {
        if (!defined.revision().equals(entry.revision())) {
            // The change may be what mends it, so it is tried again at once.
            entry = defined;
            state = state.passing(state.passed()).repeating(null);
            retryAt = 0;
            standing.hurry();
        }
        if (!now.equals(state) && (!acting || !now.equals(recorded))) {
            int order = history.compare(now.passed(), state.passed());
            if (order > 0 || (order == 0 && !acting) || !now.origin().equals(state.origin())) {
                state = now;
                retryAt = inheritedRetry(now, host);
            }
        }
        state = state.knowing(now.source());
        recorded = now;
        unreported.values().removeIf(letters::hasHeard);
    }

    /** Keeps up with the active alarms if the sink shows those, and returns whether it is still behind. */
    boolean followAlarms() {
        return sink().call() instanceof AlarmMirror && standing.follow(state.passed());
    }

    /** Takes in the result of its call, if that has come. */
    void collect() {
        if (repeat != null && repeat.result().isDone()) {
            repeated(repeat);
            repeat = null;
        }
        Call made = call;
        if (made == null || !made.result().isDone()) {
            return;
        }
        call = null;
        CallResult result = made.result().join();
        if (made.letter() != null) {
            resent(made.letter(), result);
        } else if (made.from().equals(state.passed())) {
            delivered(made.to(), result);
        }
    }

    /**
     * Starts the next call if one is due. Returns in how many milliseconds a retry is, or {@code Long.MAX_VALUE}.
     *
     * @param current whether its definition is new enough for all that the history has
     * @param mayAct asked only when there is a call to make
     */
    long deliver(BooleanSupplier current, BooleanSupplier mayAct, SinkCaller caller) {
        if (isCalling()) {
            return Long.MAX_VALUE;
        }
        long wait = retryAt - host.elapsed();
        if (wait > 0) {
            return wait;
        }
        if (followAlarms()) {
            // What is sent depends on how the alarms stand at the sink's place.
            return 0;
        }
        DeadLetter letter =
                letters.nextToResend(SinkStates.keyOf(entry), unreported).orElse(null);
        if (letter != null) {
            return current.getAsBoolean() && mayAct.getAsBoolean() ? resend(letter, caller) : Long.MAX_VALUE;
        }
        CompositeHistory.ReadResult next = history.next(sink().rules(), state.passed());
        // Asked after the read, so that it covers a change which came just before what was read.
        if (!current.getAsBoolean()) {
            return Long.MAX_VALUE;
        }
        if (next.found().isEmpty()) {
            state = state.passing(next.passed());
            repeatAlarm(mayAct, caller);
        } else if (isIdleNotice(next.found().get(0))) {
            state = state.passing(next.passed());
            return 0;
        } else if (mayAct.getAsBoolean()) {
            call = new Call(
                    state.passed(), next.passed(), null, send(next.found().get(0), caller));
        }
        return Long.MAX_VALUE;
    }

    /** Whether it is a notice of no use to this sink. */
    private boolean isIdleNotice(Message.Composite next) {
        return next.notice() != null
                && (!(sink().call() instanceof AlarmMirror)
                        || standing.activeRaiseOf(next.event()).isEmpty());
    }

    /** It is done only when nothing new waits, so it delays no event by more than one call. */
    private void repeatAlarm(BooleanSupplier mayAct, SinkCaller caller) {
        if (sink().call() instanceof AlarmMirror mirror && !followAlarms()) {
            standing.nextToRepeat(state.passed(), sink().rules(), mirror.every(), host.elapsed())
                    .filter(raise -> mayAct.getAsBoolean())
                    .ifPresent(raise -> repeat = new Repeat(
                            raise.id(), mirror.every(), caller.send(sink(), AlarmNotice.HEARD, raise, raise)));
        }
    }

    private void repeated(Repeat made) {
        CallResult result = made.result().join();
        if (result.verdict() == CallResult.Verdict.SUCCEEDED || result.aboutEvent()) {
            standing.repeated();
            state = state.repeating(null);
        } else {
            // With a long pause between rounds, the sink would count as stuck long after its target was back.
            long pause = Math.max(
                    result.retryAfterMillis(),
                    Math.min(made.every().toMillis(), settings.maxBackoff().toMillis()));
            standing.startAgainAt(host.elapsed() + pause);
            state = state.repeating(failure(made.alarm(), result, pause));
        }
        if (result.verdict() != CallResult.Verdict.SUCCEEDED && logLimit.allows()) {
            LOG.warn("The sink '{}' could not repeat the active alarms: {}", state.name(), result.reason());
        }
    }

    private long resend(DeadLetter letter, SinkCaller caller) {
        Optional<Message.Composite> event = letters.compositeOf(letter);
        if (event.isEmpty()) {
            resent(letter, CallResult.unfit("this replica does not have the composite event"));
            return 0;
        }
        if (sink().call() instanceof AlarmMirror
                ? standing.isOutdated(event.get())
                : event.get().notice() != null) {
            unreported.put(letter.mark().id(), letter.turning(DeadLetter.Phase.GONE));
            return 0;
        }
        call = new Call(state.passed(), state.passed(), letter, send(event.get(), caller));
        return Long.MAX_VALUE;
    }

    private CompletableFuture<CallResult> send(Message.Composite composite, SinkCaller caller) {
        CompositeEvent event = composite.event();
        AlarmNotice notice = composite.notice();
        return notice == null
                ? caller.send(sink(), event, () -> standing.raiseOf(event))
                : caller.send(sink(), notice, event, standing.raiseOf(event));
    }

    private void delivered(HistoryPosition to, CallResult result) {
        if (result.verdict() == CallResult.Verdict.SUCCEEDED) {
            // An event that needed no call says nothing of the target.
            state = state.delivering(to)
                    .repeating(result.equals(SinkCaller.NOTHING_SENT) ? state.failedRepeat() : null);
            return;
        }
        boolean givesUp = givesUp(result, state.failures() + 1);
        SinkState.Failure failure = pause(to, result, givesUp ? 0 : backoffAfter(state.failures() + 1));
        state = state.failing(failure);
        if (givesUp) {
            if (logLimit.allows()) {
                LOG.warn("The sink '{}' has a dead letter, {}: {}", state.name(), to.id(), result.reason());
            }
            unreported.put(to.id(), DeadLetter.of(state, to, failure));
            state = state.skipping(to);
        } else if (state.failures() == 1 && logLimit.allows()) {
            LOG.warn("The sink '{}' is failing, and will be tried again: {}", state.name(), result.reason());
        }
    }

    /** It gets one attempt, since the composite events in line wait meanwhile. */
    private void resent(DeadLetter letter, CallResult result) {
        if (result.verdict() == CallResult.Verdict.SUCCEEDED) {
            state = state.redelivering();
            unreported.put(letter.mark().id(), letter.turning(DeadLetter.Phase.GONE));
        } else {
            unreported.put(letter.mark().id(), letter.failing(pause(letter.mark(), result, 0)));
        }
    }

    private boolean givesUp(CallResult result, int failures) {
        Integer attempts = sink().attempts();
        boolean refused = result.aboutEvent() && sink().whenRefused() == SinkDefinition.WhenRefused.DEAD_LETTER;
        return (refused || (attempts != null && failures >= attempts))
                && letters.count(SinkStates.keyOf(entry)) + unreported.size() < DeadLetters.MOST;
    }

    /** Makes no call for this long, or for as long as the target has asked. */
    private SinkState.Failure pause(HistoryPosition failed, CallResult result, long least) {
        long pause = Math.max(least, result.retryAfterMillis());
        retryAt = host.elapsed() + pause;
        return failure(failed.id(), result, pause);
    }

    private SinkState.Failure failure(String compositeId, CallResult result, long pause) {
        long wall = host.wall();
        return new SinkState.Failure(
                wall, wall + pause, compositeId, result.verdict().name(), result.status(), result.reason());
    }

    private long backoffAfter(int failures) {
        Duration first = Objects.requireNonNullElse(sink().backoff(), settings.backoff());
        return new Backoff(first, Collections.max(List.of(first, settings.maxBackoff()))).millisAfter(failures);
    }

    /** A pause outlasts a restart or a takeover. However the clocks differ, what is left is no more than all of it. */
    private static long inheritedRetry(SinkState state, Host host) {
        SinkState.Failure last = state.lastFailure();
        return last == null || state.failures() == 0
                ? 0
                : host.elapsed() + Math.min(last.retryAt() - host.wall(), last.retryAt() - last.at());
    }
}
