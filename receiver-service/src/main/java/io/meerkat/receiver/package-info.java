/** The receiver service: accepts events, stamps them and appends them to the log. */
@NullMarked
package io.meerkat.receiver;

import org.jspecify.annotations.NullMarked;
