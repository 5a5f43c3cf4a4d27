/** What calls to the outside share, whatever their protocol. */
@NullMarked
package io.meerkat.support.outbound;

import org.jspecify.annotations.NullMarked;
