package io.meerkat.producer.acting;

import io.meerkat.messages.execution.Attempt;
import io.meerkat.producer.backlog.Notice;
import java.util.Set;

/**
 * What an execution's next move depends on, besides its own facts. The times are all on one clock.
 *
 * @param sureAt nothing expires before this, as the clock may be about to be corrected
 * @param excused how long it has been queued behind other keys and other actions, which does not count as its age
 * @param behindOwnAction how long it has been queued behind earlier runs of the same action and key
 * @param behindOwed it still waits behind one of those, which is in overtime
 */
record ScriptContext(
        long now,
        long causedAt,
        long movedAt,
        long sureAt,
        long excused,
        long behindOwnAction,
        boolean behindOwed,
        Set<Notice> notices,
        Exit exit,
        long stoppingSince) {
    /** Whether the process is stopping with no peer to take its runs over. */
    enum Exit {
        NONE,
        SOON,
        /** There is no time left for waits. */
        IMMINENT
    }

    /** For questions that do not depend on the time. */
    static ScriptContext timeless(Set<Notice> notices) {
        return new ScriptContext(0, 0, 0, 0, 0, 0, false, notices, Exit.NONE, 0);
    }

    long after(long pause) {
        return pause == 0 ? now : movedAt + pause;
    }

    /** When a call of {@code finally} is tried again. A process that is exiting gives it one try without a pause. */
    long againAfter(long pause, Attempt last) {
        return exit != Exit.NONE && last.startedAt() < stoppingSince ? now : after(pause);
    }

    boolean has(Notice notice) {
        return notices.contains(notice);
    }

    ScriptContext withPausesOver() {
        return new ScriptContext(
                now,
                causedAt,
                Long.MIN_VALUE / 2,
                now,
                excused,
                behindOwnAction,
                behindOwed,
                notices,
                exit,
                stoppingSince);
    }
}
