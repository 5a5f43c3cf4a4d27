/** Rules over REST: their definitions, and what they are doing. */
@NullMarked
package io.meerkat.decider.rules;

import org.jspecify.annotations.NullMarked;
