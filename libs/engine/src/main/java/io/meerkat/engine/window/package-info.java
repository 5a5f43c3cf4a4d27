/**
 * Sliding windows, by time or by count, whose cost for each value is constant (logarithmic for the median).
 *
 * <p>Start with {@link Window}. It holds the samples, and tells an {@link Aggregator} about each one that comes or
 * goes.
 */
@NullMarked
package io.meerkat.engine.window;

import org.jspecify.annotations.NullMarked;
