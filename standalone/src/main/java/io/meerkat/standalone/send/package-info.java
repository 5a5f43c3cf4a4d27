/** The command that uploads files of events. */
@NullMarked
package io.meerkat.standalone.send;

import org.jspecify.annotations.NullMarked;
