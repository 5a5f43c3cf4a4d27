/** Finds the rules whose conditions an event may satisfy, without looking at the others. */
@NullMarked
package io.meerkat.engine.guard;

import org.jspecify.annotations.NullMarked;
