/** The definitions in force, as a function of the log. */
@NullMarked
package io.meerkat.model.catalog;

import org.jspecify.annotations.NullMarked;
