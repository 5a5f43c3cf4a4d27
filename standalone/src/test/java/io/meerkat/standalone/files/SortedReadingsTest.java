package io.meerkat.standalone.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SortedReadingsTest {
    private static final long TIME = Reading.EARLIEST_TRUSTED;

    @Test
    void aReadingWhoseClockWasNotSetComesLastAmongThoseWithoutATime() {
        List<Reading> sorted = new ArrayList<>();
        try (var readings = new SortedReadings()) {
            readings.add(new Reading("unset", "t", "s", 9_000L, Fields.EMPTY));
            readings.add(new Reading("untimed", "t", "s", null, Fields.EMPTY));
            readings.add(new Reading("newer", "t", "s", TIME + 1, Fields.EMPTY));
            readings.add(new Reading("older", "t", "s", TIME, Fields.EMPTY));
            readings.forEach(sorted::add);
        }

        assertThat(sorted).extracting(Reading::id).containsExactly("older", "newer", "unset", "untimed");
    }
}
