/** Thresholds learned by clustering, as a deterministic function of the readings. */
@NullMarked
package io.meerkat.learning;

import org.jspecify.annotations.NullMarked;
