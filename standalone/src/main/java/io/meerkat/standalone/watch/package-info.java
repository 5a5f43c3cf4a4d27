/** The commands that only read from a running site. */
@NullMarked
package io.meerkat.standalone.watch;

import org.jspecify.annotations.NullMarked;
