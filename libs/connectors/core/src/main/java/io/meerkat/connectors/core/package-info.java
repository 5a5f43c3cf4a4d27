/** What calls to the outside share, whatever their protocol. */
@NullMarked
package io.meerkat.connectors.core;

import org.jspecify.annotations.NullMarked;
