/** The binary form of a snapshot. */
@NullMarked
package io.meerkat.engine.store;

import org.jspecify.annotations.NullMarked;
