/** Text with placeholders. */
@NullMarked
package io.meerkat.model.template;

import org.jspecify.annotations.NullMarked;
