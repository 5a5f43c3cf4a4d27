/** What has arrived, whatever the rules: the types, their fields, and each source's newest time. */
@NullMarked
package io.meerkat.engine.traffic;

import org.jspecify.annotations.NullMarked;
