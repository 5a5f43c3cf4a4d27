/**
 * What the three forms of rule (condition, silence and pattern) have in common.
 *
 * <p>Start with {@link RuleHandler}, the contract between the dispatcher and a form. A handler runs one {@link Rule},
 * keeps a {@link KeyState} on each {@link Key} that it is busy with, and leaves its composite events in the
 * {@link EvaluationContext}.
 */
@NullMarked
package io.meerkat.engine.rule;

import org.jspecify.annotations.NullMarked;
