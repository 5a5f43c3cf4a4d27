/** Typed publishing and following, on whichever bus the process runs. */
@NullMarked
package io.meerkat.support.messaging;

import org.jspecify.annotations.NullMarked;
