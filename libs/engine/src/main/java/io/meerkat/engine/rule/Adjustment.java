package io.meerkat.engine.rule;

import io.meerkat.model.definition.RuleDefinition;

/** Something other than an event or a deadline that a rule's state must take account of. */
public sealed interface Adjustment {
    /** Nobody was listening for so long, which the key's clock already includes. */
    record ListeningGap(long millis) implements Adjustment {}

    /** The key's input was down for so long. */
    record InputOutage(long millis) implements Adjustment {}

    /** The key's clock has been set, and the state has moved with it. */
    record ClockSet() implements Adjustment {}

    /** The key's mute has ended. */
    record Unmuted() implements Adjustment {}

    /** The state has come from another version of the rule. */
    record RuleChanged(RuleDefinition before) implements Adjustment {}
}
