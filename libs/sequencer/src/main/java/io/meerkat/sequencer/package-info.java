/** Turns what any number of receivers wrote to the log into one sequence of events on one clock. */
@NullMarked
package io.meerkat.sequencer;

import org.jspecify.annotations.NullMarked;
