/** Scripts with which shells complete the commands. */
@NullMarked
package io.meerkat.standalone.completion;

import org.jspecify.annotations.NullMarked;
