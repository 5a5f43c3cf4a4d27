/** Delivery to each sink from its own position in the history. */
@NullMarked
package io.meerkat.forwarder.sinks;

import org.jspecify.annotations.NullMarked;
