/** The OpenAPI documents, their page, and the JSON Schema of definitions. Nothing is read until someone asks for it. */
@NullMarked
package io.meerkat.web.openapi;

import org.jspecify.annotations.NullMarked;
