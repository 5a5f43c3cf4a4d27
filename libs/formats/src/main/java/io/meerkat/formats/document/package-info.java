/** JSON and YAML as plain values. */
@NullMarked
package io.meerkat.formats.document;

import org.jspecify.annotations.NullMarked;
