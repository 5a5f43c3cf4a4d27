/** The rules in force, Meerkat's own among them, and what operators do to them. */
@NullMarked
package io.meerkat.engine.rulebook;

import org.jspecify.annotations.NullMarked;
