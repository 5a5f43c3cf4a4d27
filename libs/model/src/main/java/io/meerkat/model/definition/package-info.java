/** Rules, actions, inputs, sinks and models, read from documents and checked. */
@NullMarked
package io.meerkat.model.definition;

import org.jspecify.annotations.NullMarked;
