package io.meerkat.standalone.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReadingCodecTest {
    @Test
    void everyKindOfValueComesBackAsItWasHoweverManyShapesThereAre() throws IOException {
        List<Reading> readings = new ArrayList<>();
        for (int i = 0; i < 1100; i++) {
            String data = "{\"k" + i + "\": 1.5, \"a\": 21.50, \"b\": null, \"c\": [true, {\"d\": 1e3}], \"e\": \""
                    + "é".repeat(i == 7 ? 70_000 : 1) + "\"}";
            readings.add(new Reading(
                    i % 2 == 0 ? null : "id",
                    "t",
                    "007",
                    -1L * i,
                    Fields.of(Node.root(Json.parse(data)).object())));
        }
        var codec = new ReadingCodec();
        var bytes = new ByteArrayOutputStream();
        for (Reading reading : readings) {
            codec.write(reading, new DataOutputStream(bytes));
        }

        var in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        for (Reading reading : readings) {
            assertThat(codec.read(in)).isEqualTo(reading);
        }
    }
}
