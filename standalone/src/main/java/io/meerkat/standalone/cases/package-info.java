/** Finds, reads and runs rule test cases. */
@NullMarked
package io.meerkat.standalone.cases;

import org.jspecify.annotations.NullMarked;
