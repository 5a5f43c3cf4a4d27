/** Runs of actions: when each may call, what came of it, and its record. */
@NullMarked
package io.meerkat.producer.executions;

import org.jspecify.annotations.NullMarked;
