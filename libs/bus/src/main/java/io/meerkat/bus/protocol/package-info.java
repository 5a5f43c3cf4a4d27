/** What every kind of bus shares: message stamps, bookmarks and the reader. Not for use outside this library. */
@NullMarked
package io.meerkat.bus.protocol;

import org.jspecify.annotations.NullMarked;
