package io.meerkat.connectors.core;

import java.util.Set;

/**
 * How one call ended.
 *
 * @param status the HTTP status, or 0 if there was no answer
 * @param reason for people. It quotes nothing of the request but the host, nor of the response but the status, so it
 *     cannot hold a secret.
 * @param retryAfterMillis how long the target asked to be left alone, or 0
 * @param aboutEvent whether it failed for what this composite event holds, so that another may well succeed
 */
public record CallResult(Verdict verdict, int status, String reason, long retryAfterMillis, boolean aboutEvent) {
    /** The statuses by which a server refuses a request's content, rather than its sender or its address. */
    private static final Set<Integer> ABOUT_CONTENT = Set.of(400, 409, 413, 414, 422, 431);

    private CallResult(Verdict verdict, int status, String reason) {
        this(verdict, status, reason, 0, ABOUT_CONTENT.contains(status));
    }

    /** What the result says about trying again. Stored by name. */
    public enum Verdict {
        /** The target answered 2xx, or acknowledged the message. */
        SUCCEEDED,
        /** No connection was made, so the target surely has not seen the request. */
        UNREACHABLE,
        /** The target may have got the request, but no answer came. */
        UNANSWERED,
        /** The target said that it cannot take it now, as by 408, 429 or 5xx, so a later call may succeed. */
        UNAVAILABLE,
        /** The target refused it in any other way. */
        REJECTED,
        /** The request could not be built, or its address is forbidden. Nothing was sent. */
        INVALID;

        /** Whether the same request would only fail in the same way. */
        public boolean isPermanent() {
            return this == REJECTED || this == INVALID;
        }
    }

    public static CallResult answered(int status) {
        String reason = "the target answered " + status;
        return switch (status / 100) {
            case 2 -> new CallResult(Verdict.SUCCEEDED, status, reason);
            case 3 -> new CallResult(Verdict.REJECTED, status, reason + ", and redirects are not followed");
            case 5 -> new CallResult(Verdict.UNAVAILABLE, status, reason);
            default ->
                new CallResult(status == 408 || status == 429 ? Verdict.UNAVAILABLE : Verdict.REJECTED, status, reason);
        };
    }

    public CallResult retryAfter(long millis) {
        return new CallResult(verdict, status, reason, millis, aboutEvent);
    }

    /** Reports that the target refuses this composite event, though it may take others. */
    public static CallResult unfit(String reason) {
        return new CallResult(Verdict.REJECTED, 0, reason, 0, true);
    }

    /**
     * Reports a call that could not be built. A library's message is left out, as it may quote a URL or header with a
     * secret.
     */
    public static CallResult invalid(Throwable e) {
        return e instanceof InvalidCallException own
                ? new CallResult(Verdict.INVALID, 0, String.valueOf(own.getMessage()), 0, own.isAboutEvent())
                : of(
                        Verdict.INVALID,
                        "the request could not be built (" + e.getClass().getSimpleName() + ")");
    }

    public static CallResult of(Verdict verdict, String reason) {
        return new CallResult(verdict, 0, reason);
    }
}
