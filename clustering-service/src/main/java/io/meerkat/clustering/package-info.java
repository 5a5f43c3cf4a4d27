/** The clustering service: learns thresholds from the log and publishes them to it. */
@NullMarked
package io.meerkat.clustering;

import org.jspecify.annotations.NullMarked;
