/** The definitions that say how foreign data becomes events. */
@NullMarked
package io.meerkat.receiver.inputs;

import org.jspecify.annotations.NullMarked;
