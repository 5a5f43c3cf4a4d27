/**
 * What expressions see beyond the current event: last values, {@code prev}, windows, thresholds and the events of a
 * match.
 *
 * <p>Start with {@link RuleFrame}, on which every expression is evaluated. {@link LastValues} and {@link KeyHistory}
 * hold one key's past, and {@link HistoryPlan} says which parts of it the rules need. {@link ContextTerms} and
 * {@link LastValueTerms} compile ("lower") expressions to terms that read them.
 */
@NullMarked
package io.meerkat.engine.context;

import org.jspecify.annotations.NullMarked;
