/** The producer: turns each FINAL into one composite event and runs its actions. */
@NullMarked
package io.meerkat.producer;

import org.jspecify.annotations.NullMarked;
