/** The HTTP calls that actions and sinks make. */
@NullMarked
package io.meerkat.support.outbound;

import org.jspecify.annotations.NullMarked;
