/** Both papers' scenarios, played on simulated sensors. */
@NullMarked
package io.meerkat.standalone.demo;

import org.jspecify.annotations.NullMarked;
