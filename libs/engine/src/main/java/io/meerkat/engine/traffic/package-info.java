/**
 * What has arrived, whatever the rules are: the event types, their field names, and each source's newest time.
 *
 * <p>Start with {@link Traffic}. {@link SourceState} decides whether an event is late, and asks {@link DeviceClock}
 * whether a source that has gone back in time has restarted its clock.
 */
@NullMarked
package io.meerkat.engine.traffic;

import org.jspecify.annotations.NullMarked;
