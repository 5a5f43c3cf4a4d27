/**
 * Estimates of how much memory the engine's state takes. They depend on the log alone, so every replica sheds the same
 * things.
 *
 * <p>Start with {@link BudgetMeter}, which counts growth and says when to measure. In a measurement each class adds its
 * size to a {@link MemoryEstimate}, in a method named {@code weigh}. The {@code memory} package acts on the result.
 */
@NullMarked
package io.meerkat.engine.budget;

import org.jspecify.annotations.NullMarked;
