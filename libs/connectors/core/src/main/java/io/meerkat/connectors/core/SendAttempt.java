package io.meerkat.connectors.core;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.model.Durations;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * One attempt to hand a message over. It tells "certainly not sent" from "unknown": the message may leave only after
 * {@link #begin}, which refuses once the attempt has a result. Each text that it is given follows the server's name in
 * the result's reason. Thread-safe.
 */
public final class SendAttempt {
    private final String server;
    private final Duration timeout;
    private final long deadline;
    private final CompletableFuture<CallResult> result = new CompletableFuture<>();
    private boolean begun;
    private boolean over;

    @SuppressWarnings("FutureReturnValueIgnored") // The outcome is in `result`.
    SendAttempt(String server, Duration timeout) {
        this.server = server;
        this.timeout = timeout;
        this.deadline = System.nanoTime() + timeout.toNanos();
        var alarm = new CompletableFuture<Boolean>().completeOnTimeout(true, timeout.toNanos(), NANOSECONDS);
        alarm.thenRun(this::expire);
        result.thenRun(() -> alarm.cancel(false));
    }

    CompletableFuture<CallResult> result() {
        return result;
    }

    /**
     * Returns whether the message may leave. It reads the clock itself, because a process that was suspended may get
     * here before its timers have fired.
     */
    public synchronized boolean begin() {
        boolean inTime = !over && nanosLeft() > 0;
        begun |= inTime;
        return inTime;
    }

    public long nanosLeft() {
        return deadline - System.nanoTime();
    }

    /** Ends the attempt with the server's answer. */
    public void end(Verdict verdict, String what) {
        end(CallResult.of(verdict, server + " " + what));
    }

    /** Ends the attempt because the server refuses this composite event, though it may take others. */
    public void unfit(String what) {
        end(CallResult.unfit(server + " " + what));
    }

    /** Ends the attempt without an answer. The verdict says whether the message may have left. */
    public void lose(String what) {
        end(seal() ? Verdict.UNANSWERED : Verdict.UNREACHABLE, what);
    }

    void end(CallResult how) {
        seal();
        result.complete(how);
    }

    private void expire() {
        lose(describeTimeout(seal(), timeout));
    }

    /** Words a timeout so that it tells whether the message may have left. */
    public static String describeTimeout(boolean sent, Duration timeout) {
        return (sent ? "did not answer within " : "could not be reached within ")
                + Durations.format(timeout.toMillis());
    }

    /** Forbids beginning from now on, and tells whether it has begun. */
    private synchronized boolean seal() {
        over = true;
        return begun;
    }
}
