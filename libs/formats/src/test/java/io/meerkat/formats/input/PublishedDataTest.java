package io.meerkat.formats.input;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.model.Times;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Reads published sensor data and sample payloads, unedited, through the example inputs. The data has its own licences, so
 * it lies beside the repository. The expected totals were computed with Python's own CSV, XML and JSON readers.
 */
class PublishedDataTest {
    private static final Path ROOT = Path.of(System.getProperty("meerkat.root", "."));

    /** The input is a file under {@code examples}, or its properties. The data is a glob. */
    private static List<Reading> read(String input, String glob) throws IOException {
        Path pattern = ROOT.resolve("../shared/data").resolve(glob);
        Path folder = requireNonNull(pattern.getParent());
        assumeTrue(Files.exists(folder) || "true".equals(System.getenv("CI")), "the sample data is not at " + folder);
        InputDefinition definition = input.contains(":")
                ? Decoded.input(input)
                : (InputDefinition) DefinitionFiles.read(List.of(ROOT.resolve("examples/" + input + ".yaml")))
                        .get(0);
        List<Reading> readings = new ArrayList<>();
        try (var files = Files.newDirectoryStream(folder, String.valueOf(pattern.getFileName()))) {
            files.forEach(file -> EventFiles.read(file, definition, readings::add));
        }
        return readings;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            england/a3_*        | england/definitions   | speed     | 2976  | 1   | 2018-01-01T00:14:00Z | 3984120000000   | 2976  | 332644.6
            england/m1_j30*     | england/definitions   | speed     | 17376 | 1   | 2014-01-01T00:00:00Z | 135858600000000 | 17376 | 1567880.94
            england/m1_j32*     | england/definitions   | speed     | 17376 | 1   | 2014-01-01T00:00:00Z | 135858600000000 | 17376 | 1577688.71
            england/m20_*       | england/definitions   | speed     | 35040 | 1   | 2014-01-01T00:00:00Z | 552494952000000 | 35040 | 3787012.18
            madrid/m30_*        | inputs/madrid-history | speed     | 2880  | 1   | 2019-10-31T23:00:00Z | 3731184000000   | 2880  | 150775
            madrid/portal_*     | inputs/madrid-history | speed     | 2     | 2   | 2017-05-31T22:00:00Z | 0               | 2     | 143
            madrid/pm_2018*     | inputs/madrid-live    | intensity | 465   | 465 | 2018-02-01T00:00:00Z | 0               | 336   | 693789
            madrid/pm_2018*     | inputs/madrid-live    | speed     | 465   | 465 | 2018-02-01T00:00:00Z | 0               | 296   | 21034
            madrid/*1920.xml    | inputs/madrid-live    | speed     | 329   | 329 | 2023-02-22T18:20:05Z | 0               | 271   | 17153
            madrid/*1930.xml    | inputs/madrid-live    | intensity | 329   | 329 | 2023-02-22T18:30:05Z | 0               | 315   | 617245
            madrid/*1940.xml    | inputs/madrid-live    | st_x      | 329   | 329 | 2023-02-22T18:40:05Z | 0               | 329   | 145083978.925
            motes/*.csv         | inputs/motes          | humidity  | 8834  | 2   | 2000-01-01T00:00:00Z | 97527360000     | 8834  | 398960.52
            soil/*.json         | inputs/soil           | moisture  | 3056  | 2   | 2026-03-16T00:12:24.250Z | 3870524120924 | 3056 | 258798
            nab/machine_*       | time: '{timestamp}'   | value     | 22695 | 1   | 2013-12-02T21:15:00Z | 77210883900000  | 22695 | 1950101.8769
            nab/occupancy_*     | time: '{timestamp}'   | value     | 2500  | 1   | 2015-09-01T11:30:00Z | 2029124580000   | 2500  | 18106.6
            nab/speed_7578*     | time: '{timestamp}'   | value     | 1127  | 1   | 2015-09-08T11:39:00Z | 513184380000    | 1127  | 72183
            nab/speed_t4013*    | time: '{timestamp}'   | value     | 2495  | 1   | 2015-09-01T11:25:00Z | 2023957860000   | 2495  | 157021
            occupancy/datatest* | time: '{date}'        | CO2       | 2665  | 1   | 2015-02-02T14:19:00Z | 212985970000    | 2665  | 1913220.7429
            occupancy/datatr*   | time: '{date}'        | CO2       | 8143  | 1   | 2015-02-04T17:51:00Z | 1989006646000   | 8143  | 4939106.0583
            skab/valve1_0*      | time: '{datetime}' | Volume Flow RateRMS | 1147 | 1 | 2020-03-09T10:14:33Z | 688017000    | 1147  | 36730.0131
            skab/valve1_8*      | time: '{datetime}' | Volume Flow RateRMS | 1144 | 1 | 2020-03-09T12:54:39Z | 685224000    | 1144  | 36013.1317
            skab/valve2_0*      | time: '{datetime}' | Volume Flow RateRMS | 1125 | 1 | 2020-03-09T15:56:30Z | 674803000    | 1125  | 36043.5128
            """)
    void seriesHaveTheTotalsOfAnIndependentReader(
            String files,
            String input,
            String field,
            int rows,
            int sources,
            String earliest,
            long millisAfter,
            int values,
            double sum)
            throws IOException {
        List<Reading> readings = read(input, files);

        LongSummaryStatistics times = readings.stream()
                .mapToLong(reading -> requireNonNull(reading.time()) - Times.parse(earliest))
                .summaryStatistics();
        DoubleSummaryStatistics numbers = readings.stream()
                .map(reading -> reading.data().get(field))
                .filter(Objects::nonNull)
                .mapToDouble(Values::toNumber)
                .summaryStatistics();
        assertThat(times.getCount()).isEqualTo(rows);
        assertThat(readings.stream().map(Reading::source).distinct()).hasSize(sources);
        assertThat(times.getMin()).isZero();
        assertThat(times.getSum()).isEqualTo(millisAfter);
        assertThat(numbers.getCount()).isEqualTo(values);
        assertThat(numbers.getSum()).isCloseTo(sum, within(0.001));
    }

    static Stream<Arguments> payloads() {
        return Stream.of(
                Arguments.of("tasmota", "tasmota.txt", "celsius watts", """
                        2025-03-10T07:00:04Z tasmota greenhouse 14.2 -
                        2025-03-10T07:00:11Z tasmota pump - 0
                        2025-03-10T07:05:04Z tasmota greenhouse 14.9 -
                        2025-03-10T07:05:11Z tasmota pump - 612
                        2025-03-10T07:10:04Z tasmota greenhouse - -
                        2025-03-10T07:10:04Z tasmota greenhouse 15.6 -
                        2025-03-10T07:15:02Z tasmota boiler 58.4 -"""),
                Arguments.of("zigbee2mqtt", "zigbee2mqtt.txt", "temperature battery", """
                        2025-03-10T08:12:41Z zigbee Cold room 4.37 87
                        2025-03-10T08:12:41Z zigbee Cold room door - 100
                        2025-03-10T08:12:41Z zigbee Cold room 6.9 87
                        2025-03-10T08:12:41Z zigbee workshop/plug - -
                        2025-03-10T08:13:00.123Z zigbee workshop/motion - -"""),
                Arguments.of("shelly-gen1", "shelly.txt", "value", """
                        2000-01-01T00:00:00Z sensor/temperature shellyht-000001 21.38
                        2000-01-01T00:00:01Z sensor/humidity shellyht-000001 48.5
                        2000-01-01T00:00:02Z relay/0 shellyplug-s-000002 on
                        2000-01-01T00:00:03Z relay/0/power shellyplug-s-000002 83.94"""),
                Arguments.of("shelly", "shelly.txt", "watts output", """
                        2025-03-10T08:00:12.480Z shelly shellyplus1pm-000000000001 84.1 true
                        2025-03-10T08:00:12.480Z shelly shellyplus1pm-000000000001 1.9 -"""),
                Arguments.of("things-stack", "things_stack.txt", "celsius moisture frame", """
                        2025-03-10T08:00:03.118Z soil soil-1 9.4 31.2 0
                        2025-03-10T08:20:03.207Z soil soil-1 9.6 31.1 1
                        2025-03-10T08:21:47.950Z soil soil-2 8.75 18.40 418
                        2025-03-10T08:40:03.090Z soil soil-1 - - 2"""),
                Arguments.of("senml", "senml.jsonl", "value unit sum", """
                        2025-03-10T08:00:00Z measurement urn:dev:ow:0000000000000001 19.6 Cel -
                        2025-03-10T08:00:00Z measurement urn:dev:mac:0000000000000002:voltage 229.7 V -
                        2025-03-10T07:59:50Z measurement urn:dev:mac:0000000000000002:current 1.4 A -
                        2025-03-10T07:59:55Z measurement urn:dev:mac:0000000000000002:current 1.6 A -
                        2025-03-10T08:00:00Z measurement urn:dev:mac:0000000000000002:current 2.1 A -
                        2025-03-10T08:01:00Z measurement tank/level 1012.5 l -
                        2025-03-10T08:01:00Z measurement tank/label north - -
                        2025-03-10T08:01:00Z measurement tank/open false - -
                        2025-03-10T08:01:00Z measurement pump/power 610 W 1200000
                        2025-03-10T08:00:30Z measurement room/humidity 44 %RH -"""),
                Arguments.of("home-assistant", "home_assistant_history.csv", "value", """
                        2025-03-09T23:00:00Z state sensor.cellar_temperature 11.8
                        2025-03-10T01:42:17.503Z state sensor.cellar_temperature 11.9
                        2025-03-10T03:05:44.120Z state sensor.cellar_temperature -
                        2025-03-10T03:06:10.871Z state sensor.cellar_temperature -
                        2025-03-10T03:07:02.338Z state sensor.cellar_temperature 11.7
                        2025-03-09T23:00:00Z state sensor.cellar_humidity 71
                        2025-03-10T00:18:51.009Z state sensor.cellar_humidity 74.5
                        2025-03-10T03:05:44.121Z state sensor.cellar_humidity -
                        2025-03-10T03:07:02.340Z state sensor.cellar_humidity 78
                        2025-03-09T23:00:00Z state binary_sensor.cellar_door off
                        2025-03-10T06:31:09.774Z state binary_sensor.cellar_door on"""),
                Arguments.of("thingspeak", "thingspeak_feed.csv", "celsius light", """
                        2025-03-10T08:00:12Z climate channel 18.40000 512
                        2025-03-10T08:00:32Z climate channel 18.50000 509
                        2025-03-10T08:00:52Z climate channel - 511
                        2025-03-10T08:01:12Z climate channel - 508
                        2025-03-10T08:01:33Z climate channel 18.70000 -"""));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("payloads")
    void payloadsGiveTheseEvents(String input, String file, String fields, String events) throws IOException {
        assertThat(read("inputs/" + input, "payloads/" + file))
                .map(reading ->
                        Times.format(requireNonNull(reading.time())) + " " + reading.type() + " " + reading.source()
                                + Stream.of(fields.split(" ", -1))
                                        .map(field -> " "
                                                + Values.display(requireNonNullElse(
                                                        reading.data().get(field), "-")))
                                        .collect(Collectors.joining()))
                .isEqualTo(events.lines().toList());
    }
}
