/** The routes that register actions. */
@NullMarked
package io.meerkat.producer.actions;

import org.jspecify.annotations.NullMarked;
