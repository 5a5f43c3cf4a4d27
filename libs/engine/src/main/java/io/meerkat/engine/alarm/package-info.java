/** Condition and silence rules, and the life of their alarms: hold, raise, remind, acknowledge, clear. */
@NullMarked
package io.meerkat.engine.alarm;

import org.jspecify.annotations.NullMarked;
