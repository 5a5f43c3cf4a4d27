/** Calls and polls HTTP servers, on Apache HttpClient. */
@NullMarked
package io.meerkat.connectors.http;

import org.jspecify.annotations.NullMarked;
