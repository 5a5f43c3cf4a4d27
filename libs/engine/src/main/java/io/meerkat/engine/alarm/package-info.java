/**
 * Condition and silence rules, whose composite events are alarms.
 *
 * <p>Start with {@link AlarmHandler}, which runs the life cycle (hold, raise, remind, acknowledge, clear) on an
 * {@link AlarmState} for each key. {@link ConditionHandler} and {@link SilenceHandler} decide when the cause holds.
 */
@NullMarked
package io.meerkat.engine.alarm;

import org.jspecify.annotations.NullMarked;
