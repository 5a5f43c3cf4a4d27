/** What expressions see beyond the current event: last values, windows, thresholds and the events of a match. */
@NullMarked
package io.meerkat.engine.context;

import org.jspecify.annotations.NullMarked;
