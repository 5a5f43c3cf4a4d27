/**
 * Pattern rules, matched by a non-deterministic automaton with a shared match buffer, as in SASE and Flink CEP.
 *
 * <p>Start with {@link PatternHandler}. It compiles the pattern to an {@link Automaton}, and keeps each key's partial
 * matches as {@link Runs}. {@link RunStepper} advances those by one event. {@link RunShedder} and
 * {@link PatternCostLimit} bound their memory and work.
 */
@NullMarked
package io.meerkat.engine.pattern;

import org.jspecify.annotations.NullMarked;
