/** The routes that show sources and their readings. */
@NullMarked
package io.meerkat.decider.sources;

import org.jspecify.annotations.NullMarked;
