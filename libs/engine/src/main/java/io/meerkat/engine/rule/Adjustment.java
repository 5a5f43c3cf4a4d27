package io.meerkat.engine.rule;

import io.meerkat.model.definition.RuleDefinition;

/** A change, other than an event or a deadline, that a rule's state for a key must react to. */
public sealed interface Adjustment {
    /** No receiver was running for this long. The key's clock already includes that time. */
    record ListeningGap(long millis) implements Adjustment {}

    /** The input that the key's events come through was down for this long. */
    record InputOutage(long millis) implements Adjustment {}

    /** The key's clock has been set forward or back, and every time in the state has been moved by as much. */
    record ClockSet() implements Adjustment {}

    /** The key's mute has ended. */
    record Unmuted() implements Adjustment {}

    /** The state has been taken over from the previous version of the rule. */
    record RuleChanged(RuleDefinition before) implements Adjustment {}
}
