/**
 * Keeps the engine's state within the site's memory budget, by load shedding.
 *
 * <p>Start with {@link BudgetEnforcer}. It takes a {@link MemoryInventory}, and asks the largest {@link Sheddable}
 * parts to shrink. {@link PartitionTrimmer} decides what a partition or a rule gives up.
 */
@NullMarked
package io.meerkat.engine.memory;

import org.jspecify.annotations.NullMarked;
