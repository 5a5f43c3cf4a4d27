/** The definitions in force, as a function of the log. */
@NullMarked
package io.meerkat.messages.catalog;

import org.jspecify.annotations.NullMarked;
