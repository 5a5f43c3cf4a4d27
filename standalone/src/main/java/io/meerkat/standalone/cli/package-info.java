/** What the commands share: their output and their definition files. */
@NullMarked
package io.meerkat.standalone.cli;

import org.jspecify.annotations.NullMarked;
