/**
 * An index that finds the rules whose conditions an event may satisfy, without looking at the other rules.
 *
 * <p>Start with {@link GuardIndex}. {@link Clauses} rewrites each {@link Guard} as comparisons with constants.
 * Equalities then go into hash tables, and ranges into a {@link BoxTree}.
 */
@NullMarked
package io.meerkat.engine.guard;

import org.jspecify.annotations.NullMarked;
