/** The command line, and the five services in one process. */
@NullMarked
package io.meerkat.standalone;

import org.jspecify.annotations.NullMarked;
