/** The binary form of a snapshot. */
@NullMarked
package io.meerkat.engine.snapshot;

import org.jspecify.annotations.NullMarked;
