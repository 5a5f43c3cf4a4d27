/** Each model's learner, fed from the log, saved to disk and announced to the deciders. */
@NullMarked
package io.meerkat.clustering.learners;

import org.jspecify.annotations.NullMarked;
