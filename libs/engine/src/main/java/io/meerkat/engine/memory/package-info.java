/** Weighs the engine's state, and keeps it within the site's budget. */
@NullMarked
package io.meerkat.engine.memory;

import org.jspecify.annotations.NullMarked;
