/** Data as plain values (null, Boolean, String, Number, List and Map), and its JSON form. */
@NullMarked
package io.meerkat.model.value;

import org.jspecify.annotations.NullMarked;
