package io.meerkat.engine.rule;

import io.meerkat.messages.AlarmNotice;
import io.meerkat.messages.Signal;
import io.meerkat.messages.routing.RouteNews;
import io.meerkat.model.event.CompositeEvent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An output of the engine, caused by a log record. */
public sealed interface Decision {
    /**
     * A rule has fired, which is BoboCEP's FINAL signal.
     *
     * @param actions the names of the actions to run
     * @param causedAt when the event that caused it was received, or the deadline passed, on the receiver's clock
     */
    record Fired(CompositeEvent composite, List<String> actions, long causedAt) implements Decision {}

    /**
     * A run of a traced rule has started, advanced or ended. These are BoboCEP's CLONE, TRANSITION and HALT signals.
     */
    record Traced(Signal.RunChanged signal) implements Decision {}

    /** The actions that a rule has asked for so far must not start any more. A null key means all the rule's keys. */
    record Cancelled(String rule, @Nullable String key, Signal.Cancel.Reason reason, long at) implements Decision {}

    /** The routes need to know something about an alarm or a match. */
    record Routed(RouteNews news, long causedAt) implements Decision {}

    /** An active alarm has gone quiet, or is to be heard again. Its key is as displayed. */
    record Noticed(String rule, String key, String alarmId, AlarmNotice notice, long at) implements Decision {}

    /** A command has been carried out on this many alarms, keys or rules. */
    record Answered(String command, int affected) implements Decision {}
}
