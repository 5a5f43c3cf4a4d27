/** The commands that change a running site's definitions. */
@NullMarked
package io.meerkat.standalone.definitions;

import org.jspecify.annotations.NullMarked;
