/** What operators do about alarms: list, acknowledge, mute and retire. */
@NullMarked
package io.meerkat.decider.alarms;

import org.jspecify.annotations.NullMarked;
