/** Clocks, ids and threads, behind one interface so that a simulation can stand in for the machine. */
@NullMarked
package io.meerkat.host;

import org.jspecify.annotations.NullMarked;
