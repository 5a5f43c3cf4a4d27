package io.meerkat.messages;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.messages.LogRecord.Tick;
import io.meerkat.model.value.Json;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StampTest {
    private static final String PLAIN = "{\"receiver\":\"r\",\"wall\":1,\"elapsed\":2,\"inputs\":[]}";

    @Test
    void withoutRejectingInputsItIsWrittenAsTheFirstReleaseWroteIt() {
        var stamp = new Stamp("r", 1, 2, List.of());

        assertThat(Json.write(stamp)).isEqualTo(PLAIN);
        assertThat(Json.MAPPER.readValue(PLAIN, Stamp.class)).isEqualTo(stamp);
    }

    @Test
    void rejectingInputsCrossTheLog() {
        var tick =
                new Tick(new Stamp("r", 1, 2, List.of(), List.of(), Map.of("meters", "not valid JSON"), "overloaded"));

        assertThat(Wire.decode(Wire.encode(tick))).isEqualTo(tick);
        assertThat(RecordValidation.fault(tick)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"meters\":null}", "{\"\":\"not valid JSON\"}"})
    void aRejectingInputNeedsANameAndAReason(String rejecting) {
        Stamp stamp = Json.MAPPER.readValue(PLAIN.replace("}", ",\"rejecting\":" + rejecting + "}"), Stamp.class);

        assertThat(RecordValidation.fault(new Tick(stamp))).contains("its stamp is incomplete");
    }
}
