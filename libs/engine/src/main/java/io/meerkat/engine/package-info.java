/** The engine: a deterministic function from the log to composite events. */
@NullMarked
package io.meerkat.engine;

import org.jspecify.annotations.NullMarked;
