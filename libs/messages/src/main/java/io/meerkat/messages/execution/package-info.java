/** One run of an action, as producers tell each other of it. */
@NullMarked
package io.meerkat.messages.execution;

import org.jspecify.annotations.NullMarked;
