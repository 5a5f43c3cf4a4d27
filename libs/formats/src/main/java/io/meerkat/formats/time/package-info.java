/** Times as devices and spreadsheets write them. */
@NullMarked
package io.meerkat.formats.time;

import org.jspecify.annotations.NullMarked;
