package io.meerkat.producer.executions;

/** Where an execution stands. Stored by name. */
enum Status {
    /** Not started: it waits for the earlier actions of its rule and key, or for a free connection. */
    PENDING,
    RUNNING,
    /** It waits for its next attempt. */
    RETRYING,
    SUCCEEDED,
    FAILED,
    EXPIRED,
    /** An at-most-once request may or may not have taken effect. */
    UNKNOWN;

    boolean isFinished() {
        return this != PENDING && this != RUNNING && this != RETRYING;
    }
}
