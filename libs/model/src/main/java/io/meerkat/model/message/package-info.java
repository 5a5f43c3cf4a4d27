/** What the services say to each other, and its form in the broker. */
@NullMarked
package io.meerkat.model.message;

import org.jspecify.annotations.NullMarked;
