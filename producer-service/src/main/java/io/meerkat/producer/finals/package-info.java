/** Keeps the first of each FINAL and drops its repeats. */
@NullMarked
package io.meerkat.producer.finals;

import org.jspecify.annotations.NullMarked;
