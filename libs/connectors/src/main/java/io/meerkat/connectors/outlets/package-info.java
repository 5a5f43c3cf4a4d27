/** Makes the calls of actions and sinks, by whichever protocol they name. */
@NullMarked
package io.meerkat.connectors.outlets;

import org.jspecify.annotations.NullMarked;
