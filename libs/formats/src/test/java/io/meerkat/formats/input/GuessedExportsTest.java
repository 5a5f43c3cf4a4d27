package io.meerkat.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.meerkat.formats.Limits;
import io.meerkat.model.Times;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Values;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class GuessedExportsTest {
    static Stream<Arguments> exports() throws IOException {
        try (InputStream in = requireNonNull(GuessedExportsTest.class.getResourceAsStream("/exports.txt"))) {
            return Arrays.stream(new String(in.readAllBytes(), UTF_8).split("(?m)^=== "))
                    .skip(1)
                    .map(export -> export.split("\n", 2))
                    .map(export -> arguments(List.of(export[0].split(" \\| ")), export[1]));
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("exports")
    void anExportIsReadRightOrItsDoubtIsStated(List<String> expected, String text) {
        byte[] file = text.getBytes(UTF_8);
        String outcome = expected.get(1);

        InputGuess guess = InputGuess.of(file, Limits.DEFAULT, null).orElseThrow();

        assertThat(guess.doubts().isEmpty()).as(guess.toYaml()).isEqualTo(outcome.equals("right"));
        assertThat(outcome.equals("offered") ? guess.alternatives() : List.of(guess.input()))
                .as(guess.toYaml())
                .anySatisfy(input -> {
                    List<Reading> readings = read(file, input);
                    Reading last = readings.get(readings.size() - 1);
                    assertThat(List.of(
                                    String.valueOf(readings.size()),
                                    last.source(),
                                    Times.format(requireNonNull(last.time()))))
                            .isEqualTo(expected.subList(2, 5));
                    expected.stream()
                            .skip(5)
                            .map(field -> field.split("="))
                            .forEach(field -> assertThat(
                                            Values.display(last.data().get(field[0])))
                                    .isEqualTo(field[1]));
                });
    }

    private static List<Reading> read(byte[] file, Map<String, Object> input) {
        Map<String, Object> document = new HashMap<>(input);
        document.putAll(Map.of("kind", "input", "name", "in", "type", "t"));
        List<Reading> readings = new ArrayList<>();
        EventFiles.read(
                new ByteArrayInputStream(file),
                Limits.DEFAULT,
                (InputDefinition) Definition.parse(document),
                EventFiles.Options.DEFAULT,
                readings::add);
        return readings;
    }
}
