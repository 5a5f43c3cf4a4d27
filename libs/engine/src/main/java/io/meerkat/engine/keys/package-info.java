/** Numbers the keys, so that all who keep something for a key find it with one lookup. */
@NullMarked
package io.meerkat.engine.keys;

import org.jspecify.annotations.NullMarked;
