/** What all REST routes share: bodies, pages, problem details, server-sent events and OpenAPI. */
@NullMarked
package io.meerkat.support.web;

import org.jspecify.annotations.NullMarked;
