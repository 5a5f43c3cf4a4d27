/** Sliding windows whose cost for each value does not grow with their length. */
@NullMarked
package io.meerkat.engine.window;

import org.jspecify.annotations.NullMarked;
