/** The executions that have no work left, in the database, where people can query them. */
@NullMarked
package io.meerkat.producer.history;

import org.jspecify.annotations.NullMarked;
