/** A durable log in a folder, for one process. */
@NullMarked
package io.meerkat.bus.embedded;

import org.jspecify.annotations.NullMarked;
