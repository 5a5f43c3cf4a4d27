/** Runs the learners: feeds them from the log, saves them to disk, and publishes their thresholds to the deciders. */
@NullMarked
package io.meerkat.clustering.learners;

import org.jspecify.annotations.NullMarked;
