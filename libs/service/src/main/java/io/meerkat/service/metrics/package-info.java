/** Meters whose number is bounded and whose reading never waits, and those that every process has. */
@NullMarked
package io.meerkat.service.metrics;

import org.jspecify.annotations.NullMarked;
