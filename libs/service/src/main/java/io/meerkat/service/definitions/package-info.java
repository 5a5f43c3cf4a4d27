/** The REST routes of definitions, and the tables in which they are stored. */
@NullMarked
package io.meerkat.service.definitions;

import org.jspecify.annotations.NullMarked;
