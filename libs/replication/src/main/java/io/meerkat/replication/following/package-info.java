/** Typed publishing and following, on whichever bus the process runs. */
@NullMarked
package io.meerkat.replication.following;

import org.jspecify.annotations.NullMarked;
