package io.meerkat.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.model.Times;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.Reading;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The example inputs are right for devices as they are shipped. */
class ExampleInputsTest {
    private static List<Reading> read(String example, String topic, String message) {
        Path file = Path.of(System.getProperty("meerkat.root"), "examples/inputs", example + ".yaml");
        var input = (InputDefinition) DefinitionFiles.read(List.of(file)).get(0);
        List<Reading> readings = new ArrayList<>();
        new InputDecoder(input).decode(new Payload(message.getBytes(UTF_8), null, topic, Decoded.NOW), readings::add);
        return readings;
    }

    @ParameterizedTest
    @ValueSource(strings = {"2025-01-15", "2025-07-15"})
    void tasmotasClockIsAnHourAheadOfUtcAllYear(String day) {
        assertThat(read("tasmota", "tele/shed/SENSOR", "{\"Time\": \"" + day + "T11:00:00\"}"))
                .map(Reading::time)
                .containsExactly(Times.parse(day + "T10:00:00Z"));
    }

    @Test
    void zigbee2MqttsActionTopicIsNoDevice() {
        String state = "{\"action\": \"single\", \"last_seen\": \"2026-01-05T09:00:00Z\"}";

        assertThat(read("zigbee2mqtt", "zigbee2mqtt/barn/button/action", "single"))
                .isEmpty();
        assertThat(read("zigbee2mqtt", "zigbee2mqtt/button/action", "single")).isEmpty();
        assertThat(read("zigbee2mqtt", "zigbee2mqtt/barn/button", state))
                .singleElement()
                .satisfies(reading -> {
                    assertThat(reading.data().get("last_seen")).isNotNull();
                    assertThat(reading.source()).isEqualTo("barn/button");
                    assertThat(reading.time()).isEqualTo(Times.parse("2026-01-05T09:00:00Z"));
                });
    }
}
