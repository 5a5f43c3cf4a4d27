/** Meters whose number is bounded and whose reading never waits, and those that every process has. */
@NullMarked
package io.meerkat.support.metrics;

import org.jspecify.annotations.NullMarked;
