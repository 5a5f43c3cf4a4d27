/** Takes each event to the rules and keys that it can affect, in order, and fires their deadlines. */
@NullMarked
package io.meerkat.engine.dispatch;

import org.jspecify.annotations.NullMarked;
