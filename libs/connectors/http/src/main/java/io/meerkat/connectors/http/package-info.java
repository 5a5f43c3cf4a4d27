/**
 * Requests to other people's HTTP servers, on Apache HttpClient. {@link io.meerkat.connectors.http.HttpCaller} and {@link
 * io.meerkat.connectors.http.Fetcher} are the ways in.
 */
@NullMarked
package io.meerkat.connectors.http;

import org.jspecify.annotations.NullMarked;
