/** Meerkat's own event format. */
@NullMarked
package io.meerkat.formats.event;

import org.jspecify.annotations.NullMarked;
