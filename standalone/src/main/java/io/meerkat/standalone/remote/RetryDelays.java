package io.meerkat.standalone.remote;

import io.meerkat.standalone.cli.CommandFailedException;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.remote.SiteException.Reason;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Waits between the attempts at one request, with exponential backoff and a limit on the total time. */
public final class RetryDelays {
    /**
     * Even with the last attempt's timeouts added, this is well within the ten minutes for which a site recognises a
     * repeated event.
     */
    public static final Duration USUAL = Duration.ofMinutes(2);

    private static final long FIRST_MILLIS = 250;
    private static final long LONGEST_MILLIS = 5_000;

    private final Terminal terminal;
    private final Duration total;
    private long start = System.nanoTime();
    private long pauseMillis = FIRST_MILLIS;
    private String lastCause = "";

    public RetryDelays(Terminal terminal) {
        this(terminal, USUAL);
    }

    public RetryDelays(Terminal terminal, Duration total) {
        this.terminal = terminal;
        this.total = total;
    }

    /** Restarts the limit on the total time. */
    public void renew() {
        start = System.nanoTime();
    }

    /** Waits for as long as the site asks, or throws the failure if it is final or the time is used up. */
    public void waitAfter(SiteException failure) {
        Duration pause =
                Duration.ofMillis(Math.max(pauseMillis, failure.retryAfter().toMillis()));
        if (failure.reason() == Reason.REFUSED
                || pause.plusNanos(System.nanoTime() - start).compareTo(total) > 0) {
            throw failure;
        }
        String cause = String.valueOf(failure.getMessage()).replace("\n", "; ");
        if (!cause.equals(lastCause)) {
            lastCause = cause;
            terminal.note("Trying again: " + cause);
        }
        pauseMillis = Math.min(LONGEST_MILLIS, 2 * pauseMillis);
        pause(pause);
    }

    public static void pause(Duration pause) {
        try {
            Thread.sleep(pause.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CommandFailedException("stopped while waiting to try again", e);
        }
    }

    /** Repeats an attempt until it succeeds, is refused, or the time is used up. */
    public <T> T retry(Supplier<T> attempt) {
        return retry(attempt, failure -> true);
    }

    /** Repeats the attempt only after the failures that the predicate accepts. */
    public <T> T retry(Supplier<T> attempt, Predicate<SiteException> mayPass) {
        while (true) {
            try {
                return attempt.get();
            } catch (SiteException e) {
                if (!mayPass.test(e)) {
                    throw e;
                }
                waitAfter(e);
            }
        }
    }
}
