/** Files of definitions. */
@NullMarked
package io.meerkat.formats.definition;

import org.jspecify.annotations.NullMarked;
