/** What the handlers of all three forms of rule share. */
@NullMarked
package io.meerkat.engine.rule;

import org.jspecify.annotations.NullMarked;
