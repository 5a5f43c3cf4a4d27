/** Pattern rules as non-deterministic automata, with their runs. */
@NullMarked
package io.meerkat.engine.pattern;

import org.jspecify.annotations.NullMarked;
