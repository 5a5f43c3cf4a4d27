package io.meerkat.producer.backlog;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a replica keeps beside an execution that has work left.
 *
 * @param place orders the executions of a lane; a fallback has the place of the action that it stands in for
 * @param servedAtArrival what {@link Backlog#served} was when it arrived
 * @param waits null until it starts
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TaskState(
        long place,
        Timing timing,
        Set<Notice> notices,
        long servedAtArrival,
        @Nullable Waits waits) {
    /** For how long an execution waited behind other keys and other actions, and behind earlier runs of its own. */
    public record Waits(long behindOthers, long behindOwnAction) {}

    public TaskState timed(Timing times) {
        return new TaskState(place, times, notices, servedAtArrival, waits);
    }

    public TaskState with(Notice notice) {
        Set<Notice> more = EnumSet.of(notice);
        more.addAll(notices);
        return new TaskState(place, timing, more, servedAtArrival, waits);
    }

    public TaskState after(Waits waited) {
        return new TaskState(place, timing, notices, servedAtArrival, waited);
    }
}
