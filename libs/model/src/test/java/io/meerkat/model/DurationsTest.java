package io.meerkat.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({
        "500ms,500",
        "90s,90000",
        "1h30m,5400000",
        "1.5h,5400000",
        "3d,259200000",
        "PT20M,1200000",
        "P1DT0.5S,86400500",
        "0s,0"
    })
    void readsEachSpelling(String text, long millis) {
        assertThat(Durations.parse(text)).hasMillis(millis);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "20", "20M", "1 h", "-1s", "PT-1S", "0.1ms", "P1M", "99999999d", "1h30"})
    void refusesTheRestByName(String text) {
        assertThatThrownBy(() -> Durations.parse(text))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("'" + text + "'");
    }

    @Property(seed = "1", tries = 300)
    void readsBackWhatItWrites(@ForAll @LongRange(max = 3_000_000_000_000L) long millis) {
        assertThat(Durations.parse(Durations.format(millis))).hasMillis(millis);
    }
}
