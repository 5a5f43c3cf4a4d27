/** The commands that run rules and models over files, with no server. */
@NullMarked
package io.meerkat.standalone.files;

import org.jspecify.annotations.NullMarked;
