/**
 * Gives each key a small number, so that one hash lookup finds everything that the engine keeps for the key.
 *
 * <p>Start with {@link KeyTable}, which assigns the numbers. Each user of a table keeps its entries in a
 * {@link KeyColumn}.
 */
@NullMarked
package io.meerkat.engine.keys;

import org.jspecify.annotations.NullMarked;
