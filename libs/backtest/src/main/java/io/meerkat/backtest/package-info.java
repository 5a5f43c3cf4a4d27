/** Runs rules and models over past events, with no server and no side effects. */
@NullMarked
package io.meerkat.backtest;

import org.jspecify.annotations.NullMarked;
