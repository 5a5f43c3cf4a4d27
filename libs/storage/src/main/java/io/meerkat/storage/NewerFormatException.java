package io.meerkat.storage;

import java.io.IOException;
import java.nio.file.Path;

/** A file is intact, but only a later release can read it. It has been left as it is. */
public final class NewerFormatException extends IOException {
    private static final long serialVersionUID = 1;

    public NewerFormatException(Path file, int format, int newestKnown) {
        super(file + " has format " + format + ", from a newer Meerkat; this one reads " + newestKnown);
    }
}
