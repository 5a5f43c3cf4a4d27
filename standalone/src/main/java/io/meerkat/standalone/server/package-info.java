/** The five services in one process, on the embedded log. */
@NullMarked
package io.meerkat.standalone.server;

import org.jspecify.annotations.NullMarked;
