/** Delivery from one service to the next that outlasts a stream which loses its tail. */
@NullMarked
package io.meerkat.replication.outbox;

import org.jspecify.annotations.NullMarked;
