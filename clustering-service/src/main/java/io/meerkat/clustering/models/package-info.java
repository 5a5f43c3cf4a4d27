/** The routes of models: their definitions, fits, history and retraining. */
@NullMarked
package io.meerkat.clustering.models;

import org.jspecify.annotations.NullMarked;
