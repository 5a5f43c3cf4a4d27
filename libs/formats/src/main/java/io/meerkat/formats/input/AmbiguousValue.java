package io.meerkat.formats.input;

import io.meerkat.model.BadInputException;
import org.jspecify.annotations.Nullable;

/** A value that can be read in two ways until another row shows which is meant. */
interface AmbiguousValue {
    /** Returns the value, or null while it is still ambiguous. */
    @Nullable
    Object resolved();

    /** The error to report if no row resolves it. */
    BadInputException unresolvedError();
}
