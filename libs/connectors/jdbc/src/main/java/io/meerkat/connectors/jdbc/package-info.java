/** Writes composite events to tables in users' databases. */
@NullMarked
package io.meerkat.connectors.jdbc;

import org.jspecify.annotations.NullMarked;
