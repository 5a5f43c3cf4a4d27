/** Foreign data, read through an input definition. */
@NullMarked
package io.meerkat.formats.input;

import org.jspecify.annotations.NullMarked;
