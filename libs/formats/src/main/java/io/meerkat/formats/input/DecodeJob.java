package io.meerkat.formats.input;

import io.meerkat.formats.BadRows;
import io.meerkat.formats.Limits;
import io.meerkat.model.definition.InputDefinition;
import org.jspecify.annotations.Nullable;

/**
 * The settings for decoding one file or message through an input.
 *
 * @param topic of the message that the data is, if it came with one
 * @param received when the data arrived; null for a file, whose records arrived one by one at times unknown
 */
record DecodeJob(
        InputDefinition input,
        Limits limits,
        @Nullable String topic,
        @Nullable Long received,
        BadRows badRows) {
    boolean isFile() {
        return received == null;
    }
}
