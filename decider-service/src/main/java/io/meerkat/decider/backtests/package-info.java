/** Backtests over REST. */
@NullMarked
package io.meerkat.decider.backtests;

import org.jspecify.annotations.NullMarked;
