/** Ordered, durable streams of opaque messages: the only way in which the services talk. */
@NullMarked
package io.meerkat.bus;

import org.jspecify.annotations.NullMarked;
