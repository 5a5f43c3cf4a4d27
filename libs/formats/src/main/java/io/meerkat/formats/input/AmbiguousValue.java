package io.meerkat.formats.input;

import io.meerkat.model.BadInputException;
import org.jspecify.annotations.Nullable;

/**
 * A value that can be read in two ways until another row shows which is meant. Every cell is asked whether it is one,
 * which Java 17 answers many times faster for a class than for an interface.
 */
abstract class AmbiguousValue {
    /** Returns the value, or null while it is still ambiguous. */
    abstract @Nullable Object resolved();

    /** The error to report if no row resolves it. */
    abstract BadInputException unresolvedError();
}
