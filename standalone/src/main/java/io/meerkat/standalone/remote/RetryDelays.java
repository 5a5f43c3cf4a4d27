package io.meerkat.standalone.remote;

import io.meerkat.standalone.cli.CommandFailedException;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.remote.SiteException.Reason;
import java.time.Duration;

/** The waits between the attempts at one request. */
public final class RetryDelays {
    /** With a last attempt's own minutes, still well within the ten for which a site recognises a repeated event. */
    public static final Duration USUAL = Duration.ofMinutes(2);

    private static final long FIRST_MILLIS = 250;
    private static final long LONGEST_MILLIS = 5_000;

    private final Terminal terminal;
    private final Duration total;
    private long start = System.nanoTime();
    private long pauseMillis = FIRST_MILLIS;
    private String told = "";

    public RetryDelays(Terminal terminal, Duration total) {
        this.terminal = terminal;
        this.total = total;
    }

    /** Has the whole time count again from now. */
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
        if (!cause.equals(told)) {
            told = cause;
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
}
