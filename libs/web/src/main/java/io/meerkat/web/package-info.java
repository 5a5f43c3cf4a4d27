/** What all REST routes share: bodies, pages, problem details and server-sent events. */
@NullMarked
package io.meerkat.web;

import org.jspecify.annotations.NullMarked;
