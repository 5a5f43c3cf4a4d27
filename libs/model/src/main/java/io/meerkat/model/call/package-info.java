/** Templates for outgoing calls, in which every placeholder knows the place that it lands in. */
@NullMarked
package io.meerkat.model.call;

import org.jspecify.annotations.NullMarked;
