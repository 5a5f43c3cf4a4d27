/** Events, from the reading that a device sends to the composite event that a rule gives. */
@NullMarked
package io.meerkat.model.event;

import org.jspecify.annotations.NullMarked;
