/** The condition language: a Pratt parser, and closures that evaluate what it parsed. */
@NullMarked
package io.meerkat.model.expression;

import org.jspecify.annotations.NullMarked;
