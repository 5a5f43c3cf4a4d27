/** Wires the bus, this replica and its followers into Spring, and reports their health. */
@NullMarked
package io.meerkat.service.replication;

import org.jspecify.annotations.NullMarked;
