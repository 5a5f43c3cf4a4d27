/** The routes by which events arrive. */
@NullMarked
package io.meerkat.receiver.events;

import org.jspecify.annotations.NullMarked;
