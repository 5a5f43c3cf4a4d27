/** Bytes to characters, and what the readers' errors have in common. */
@NullMarked
package io.meerkat.formats.text;

import org.jspecify.annotations.NullMarked;
