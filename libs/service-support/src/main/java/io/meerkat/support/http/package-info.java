/**
 * Requests to other people's HTTP servers, on Apache HttpClient. {@link io.meerkat.support.http.HttpCaller} and {@link
 * io.meerkat.support.http.Fetcher} are the ways in.
 */
@NullMarked
package io.meerkat.support.http;

import org.jspecify.annotations.NullMarked;
