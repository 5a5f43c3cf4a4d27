package io.meerkat.formats.input;

import io.meerkat.model.BadInputException;
import org.jspecify.annotations.Nullable;

/** A value that can be read in two ways until another row shows which is meant. */
interface AmbiguousValue {
    /** The value, or null while it is in doubt. */
    @Nullable
    Object settled();

    /** Why the data is refused if nothing settles it. */
    BadInputException unsettled();
}
