package io.meerkat.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.meerkat.formats.Limits;
import io.meerkat.model.Times;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.Reading;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class InputGuessTest {
    static Stream<Arguments> files() {
        return Stream.of(
                arguments("time,sensor,celsius\n2026-01-05 10:00,a,4.5\n", "a", Map.of("celsius", 4.5)),
                arguments(
                        "Datum;Zeit;Logger;Kühlraum (°C);Kühlraum (%)\n05.01.2026;10:00;a;4,5;80\n25.01.2026;10:00;a;4,5;80\n",
                        "a", Map.of("kuhlraum", 4.5)),
                arguments(
                        "When\tLevel [m]\tType (1-3)\n2026-01-05T10:00:00Z\t2\t3\n",
                        "sensor-1",
                        Map.of("level", 2.0, "type_1_3", 3.0)),
                arguments(
                        "{\"ts\": 1767607200, \"device_id\": \"a\", \"v\": 1, \"heard\": [{\"v\": 9}]}\n",
                        "a",
                        Map.of("v", 1.0)),
                arguments(
                        "[{\"timestamp\": \"2026-01-05T10:00:00Z\", \"Fan Speed\": 7}]",
                        "sensor-1",
                        Map.of("fan_speed", 7.0)),
                arguments(
                        "{\"meta\": {\"v\": 1}, \"result\": {\"rows\": [{\"time\": 1767607200, \"id\": \"a\", \"v\": 2}]}}",
                        "a",
                        Map.of("v", 2.0)),
                arguments(
                        "<all><date>2026-01-05 10:00</date><r><id>a</id><v>2</v></r><r><id>b</id><v>3</v></r></all>",
                        "a",
                        Map.of("v", 2.0)));
    }

    @ParameterizedTest
    @MethodSource("files")
    void theGuessReadsTheFile(String file, String source, Map<String, Object> data) {
        Reading first = read(file).get(0);

        assertThat(first.source()).isEqualTo(source);
        assertThat(first.time()).isEqualTo(Times.parse("2026-01-05T10:00:00Z"));
        assertThat(first.data().toMap()).containsAllEntriesOf(data);
    }

    @Test
    void rowsWithoutTimesComeAMinuteApart() {
        List<Reading> readings = read("Room,Celsius\nnorth,4.5\nnorth,5\n");

        assertThat(readings).map(Reading::source).containsOnly("north");
        assertThat(readings.get(1).time() - readings.get(0).time()).isEqualTo(60_000);
    }

    @Test
    void eventJsonNeedsNoInput() {
        assertThat(InputGuess.of(
                        "{\"type\": \"t\", \"source\": \"s\", \"v\": 1}".getBytes(UTF_8), Limits.DEFAULT, null))
                .isEmpty();
    }

    @Test
    void noColumnIsLostWhateverItsName() {
        var random = new Random(3);
        List<String> pieces =
                List.of("a", "B", " ", "(", ")", "°C", "é", "-", "_", "1", "%", "/", "[", "]", ".", "type", "温");
        for (int round = 0; round < 500; round++) {
            List<String> titles = Stream.generate(() -> "x"
                            + random.ints(random.nextInt(4), 0, pieces.size())
                                    .mapToObj(pieces::get)
                                    .collect(Collectors.joining()))
                    .limit(3)
                    .toList();
            String file = "time," + String.join(",", titles) + "\n2026-01-05 10:00,1,2,3\n";

            assertThat(read(file).get(0).data().toMap().values()).as(file).contains(1.0, 2.0, 3.0);
        }
    }

    private static List<Reading> read(String file) {
        byte[] bytes = file.getBytes(UTF_8);
        Map<String, Object> document = new HashMap<>(
                InputGuess.of(bytes, Limits.DEFAULT, null).orElseThrow().input());
        document.putAll(Map.of("kind", "input", "name", "in", "type", "t"));
        List<Reading> readings = new ArrayList<>();
        EventFiles.read(
                new ByteArrayInputStream(bytes),
                Limits.DEFAULT,
                (InputDefinition) Definition.parse(document),
                EventFiles.Options.DEFAULT,
                readings::add);
        return readings;
    }
}
