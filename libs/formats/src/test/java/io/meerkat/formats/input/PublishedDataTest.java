package io.meerkat.formats.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reads published sensor data, unedited. The data has its own licences, so it lies beside the repository. */
class PublishedDataTest {
    private static Path data(String name) {
        Path path = Path.of(System.getProperty("meerkat.root", "."), "..", "shared", "data", name);
        assumeTrue(Files.exists(path) || "true".equals(System.getenv("CI")), "the sample data is not at " + path);
        return path;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            madrid/m30_6890_2019-11.csv | source: '{id}', time: '{fecha}', zone: Europe/Madrid, fields: {v: vmed} | 2880 | 2019-10-31T23:00:00Z | 62
            madrid/portal_format_2017-06.csv | source: '{idelem}', time: '{fecha}', zone: Europe/Madrid, fields: {v: vmed} | 2 | 2017-05-31T22:00:00Z | 73
            england/a3_5509-2_2018-01.csv | time: '{Local Date} {Local Time}', fields: {v: Speed Value} | 2976 | 2018-01-01T00:14:00Z | 118.36
            england/m1_j30-j31_2014-01_06.csv | time: '{Local Date} {Local Time}', fields: {v: Speed Value} | 17376 | 2014-01-01T09:15:00Z | 83
            england/m20_j9-j10_2014.csv | time: '{Local Date} {Local Time}', zone: Europe/London, fields: {v: speed value} | 35040 | 2014-01-01T09:15:00Z | 110.82
            nab/machine_temperature_system_failure.csv | time: '{timestamp}', fields: {v: value} | 22695 | 2013-12-02T21:15:00Z | 73.96732207
            skab/valve1_0.csv | time: '{datetime}', fields: {v: Voltage} | 1147 | 2020-03-09T10:14:33Z | 233.062
            occupancy/datatest.txt | time: '{date}', fields: {v: CO2} | 2665 | 2015-02-02T14:19:00Z | 749.2
            motes/telosb_motes_1-2.csv | time: '{reading}', timeFormat: epoch-seconds, fields: {v: humidity} | 8834 | 1970-01-01T00:00:01Z | 45.93
            soil/2026-03-16.json | records: readings, source: '{sensor_id}', time: '{ts}', fields: {v: raw} | 105 | 2026-03-16T00:12:24.250Z | 630
            payloads/home_assistant_history.csv | source: '{entity_id}', time: '{last_changed}', fields: {v: state} | 11 | 2025-03-09T23:00:00Z | 11.8
            payloads/thingspeak_feed.csv | time: '{created_at}', fields: {v: field1} | 5 | 2025-03-10T08:00:12Z | 18.40000
            """)
    void readsEveryRow(String file, String input, int rows, String firstTime, String firstValue) {
        Decoded decoded = Decoded.of(input, data(file));

        assertThat(decoded.readings()).hasSize(rows);
        assertThat(decoded.times()).startsWith(firstTime);
        assertThat(decoded.values("v")).startsWith(firstValue);
    }
}
