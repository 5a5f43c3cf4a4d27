/** Checks definitions without registering them. */
@NullMarked
package io.meerkat.decider.checks;

import org.jspecify.annotations.NullMarked;
