/** Readers of files and request bodies, and the limits that they keep. */
@NullMarked
package io.meerkat.formats;

import org.jspecify.annotations.NullMarked;
