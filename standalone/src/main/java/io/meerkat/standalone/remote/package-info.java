/** A client of a running site's REST API. */
@NullMarked
package io.meerkat.standalone.remote;

import org.jspecify.annotations.NullMarked;
