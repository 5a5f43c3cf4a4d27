/** The forwarder: keeps the history of composite events and delivers it to the sinks. */
@NullMarked
package io.meerkat.forwarder;

import org.jspecify.annotations.NullMarked;
