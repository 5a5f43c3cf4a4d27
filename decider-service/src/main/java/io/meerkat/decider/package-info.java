/** The decider service: the papers' Decider and Complex Event Detector. */
@NullMarked
package io.meerkat.decider;

import org.jspecify.annotations.NullMarked;
