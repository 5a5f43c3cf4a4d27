/** The papers' Clock: stamps accepted events, appends them to the log in groups, and ticks when idle. */
@NullMarked
package io.meerkat.receiver.appending;

import org.jspecify.annotations.NullMarked;
