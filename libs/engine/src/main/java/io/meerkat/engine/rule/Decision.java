package io.meerkat.engine.rule;

import io.meerkat.messages.Signal;
import io.meerkat.model.event.CompositeEvent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that a log record caused. */
public sealed interface Decision {
    /**
     * FINAL: a rule has fired.
     *
     * @param actions the names of those to run
     * @param causedAt when its event was received or its deadline passed, on the receiver's clock
     */
    record Fired(CompositeEvent composite, List<String> actions, long causedAt) implements Decision {}

    /** CLONE, TRANSITION or HALT, for a rule that is traced. */
    record Traced(Signal.RunChanged signal) implements Decision {}

    /** The actions that a rule has asked for so far, for one key or with none for all, should not start any more. */
    record Cancelled(String rule, @Nullable String key, Signal.Cancel.Reason reason, long at) implements Decision {}

    /** A command has been carried out on this many alarms, keys or rules. */
    record Answered(String command, int affected) implements Decision {}
}
