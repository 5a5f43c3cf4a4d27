/** What the services say to each other, and its form in the broker. */
@NullMarked
package io.meerkat.messages;

import org.jspecify.annotations.NullMarked;
