/**
 * What all connectors share. A {@link io.meerkat.connectors.core.Caller} sends, and a {@link
 * io.meerkat.connectors.core.Feed} receives.
 */
@NullMarked
package io.meerkat.connectors.core;

import org.jspecify.annotations.NullMarked;
