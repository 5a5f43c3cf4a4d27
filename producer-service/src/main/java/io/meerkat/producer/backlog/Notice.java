package io.meerkat.producer.backlog;

import io.meerkat.model.message.Signal;

/**
 * Something that has happened around an execution, and that may change what it should do. Every replica draws these from
 * the same messages, so they are not published. The journal holds the names.
 */
public enum Notice {
    /** Its raise came from old readings, so the clear may be right behind it. */
    BACKDATED,
    /** It is not known whether its cause still stands. */
    NOT_OWED,
    ALARM_CLEARED,
    /** The clear of its alarm has actions of its own, which are waiting. */
    CLEAR_HAS_ACTIONS,
    RULE_DELETED,
    RULE_DISABLED,
    MUTED,
    /** An action of a later raise or clear of its key has started. */
    OVERTAKEN,
    /** Its key's next run of the same action has started. */
    RUN_AGAIN;

    /** Whether it holds for a fallback too. */
    public boolean isAboutCause() {
        return this == NOT_OWED || this == ALARM_CLEARED || this == CLEAR_HAS_ACTIONS;
    }

    public static Notice of(Signal.Cancel.Reason reason) {
        return switch (reason) {
            case DELETED -> RULE_DELETED;
            case DISABLED -> RULE_DISABLED;
            case MUTED -> MUTED;
        };
    }
}
