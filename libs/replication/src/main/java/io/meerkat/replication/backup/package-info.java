/** One file that holds every service's definitions and state, and the way back from it. */
@NullMarked
package io.meerkat.replication.backup;

import org.jspecify.annotations.NullMarked;
