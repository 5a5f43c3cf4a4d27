/** Serves the web console, whose files are in the resources. It calls nothing but the public API. */
@NullMarked
package io.meerkat.forwarder.console;

import org.jspecify.annotations.NullMarked;
