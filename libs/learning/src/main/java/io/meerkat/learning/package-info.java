/**
 * Learns thresholds by clustering, as a deterministic function of the readings.
 *
 * <p>Start with {@link Learner}, which keeps a {@link KeySeries} of samples for each key and context. A fit splits the
 * samples in two with {@link KMeans}, and {@link FitAssessment} puts the threshold midway between the centroids.
 * {@link ThresholdBook} then decides whether that threshold, one from outside or a pinned one is in force.
 */
@NullMarked
package io.meerkat.learning;

import org.jspecify.annotations.NullMarked;
