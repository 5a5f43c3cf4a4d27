/** Removes the old composite events that no sink still needs. */
@NullMarked
package io.meerkat.forwarder.retention;

import org.jspecify.annotations.NullMarked;
