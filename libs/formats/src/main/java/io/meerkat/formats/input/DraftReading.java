package io.meerkat.formats.input;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row that has been parsed but is not yet a reading. Its time and any of its values may be an {@link AmbiguousValue}.
 *
 * @param time a {@code WrittenTime}, a doubt about one, a {@code Duration} after its arrival, or null
 * @param arrived when a recording says that it arrived
 */
@SuppressWarnings("ArrayRecordComponent") // Made once for each row and filled in place; never compared.
record DraftReading(
        long line,
        String type,
        String source,
        @Nullable Object time,
        @Nullable Long arrived,
        List<String> names,
        @Nullable Object[] values) {}
