/**
 * Stamps accepted events, appends them to the log in groups, and writes a tick when idle. The papers call this the
 * Clock.
 */
@NullMarked
package io.meerkat.receiver.appending;

import org.jspecify.annotations.NullMarked;
