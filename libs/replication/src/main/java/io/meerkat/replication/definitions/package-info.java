/** A service's durable view of the definitions in the log, and their REST routes. */
@NullMarked
package io.meerkat.replication.definitions;

import org.jspecify.annotations.NullMarked;
