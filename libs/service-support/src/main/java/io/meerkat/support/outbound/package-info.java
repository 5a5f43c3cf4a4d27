/** What actions and sinks share: HTTP calls, backoff and the thread that drives them. */
@NullMarked
package io.meerkat.support.outbound;

import org.jspecify.annotations.NullMarked;
