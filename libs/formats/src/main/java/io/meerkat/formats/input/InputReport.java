package io.meerkat.formats.input;

import java.util.List;
import java.util.stream.Stream;

/**
 * What came of reading some data.
 *
 * @param rows how many readings it gave
 * @param invalidValues how many values {@code valid} set to missing
 * @param warnings sentences for the user about what was assumed, passed over or set to missing
 */
public record InputReport(long rows, long invalidValues, List<String> warnings) {
    /** The warning for data that could be read, such as an empty list, but gave nothing. */
    public static final String NO_EVENTS = "the data has no records, so it gave no event";

    InputReport with(String warning) {
        return new InputReport(
                rows,
                invalidValues,
                Stream.concat(Stream.of(warning), warnings.stream()).toList());
    }
}
