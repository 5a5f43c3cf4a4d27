/** Composite events in the order of their arrival, each once, and the routes that read them. */
@NullMarked
package io.meerkat.forwarder.history;

import org.jspecify.annotations.NullMarked;
