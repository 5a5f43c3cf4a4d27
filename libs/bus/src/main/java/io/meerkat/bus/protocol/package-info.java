/** What every kind of bus shares: numbering messages, the meaning of a bookmark, and the reader. */
@NullMarked
package io.meerkat.bus.protocol;

import org.jspecify.annotations.NullMarked;
