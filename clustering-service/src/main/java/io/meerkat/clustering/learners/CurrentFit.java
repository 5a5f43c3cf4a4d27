package io.meerkat.clustering.learners;

import io.meerkat.learning.Fit;
import java.util.Map;

/**
 * The latest fit of a key and context.
 *
 * @param inForce the thresholds that the log has given the deciders; empty if there are none
 */
public record CurrentFit(Fit fit, Map<String, Double> inForce) {}
