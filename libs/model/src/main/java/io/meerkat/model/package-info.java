/** What every other package shares: errors, durations and suggestions. */
@NullMarked
package io.meerkat.model;

import org.jspecify.annotations.NullMarked;
