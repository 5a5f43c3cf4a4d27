package io.meerkat.receiver;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.support.testing.RunningService;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReceiverServiceTest {
    @Test
    void anInputSurvivesARestart(@TempDir Path folder) {
        try (var receiver = RunningService.start(folder, ReceiverService.class)) {
            receiver.put("/api/v1/inputs/m30", "{\"type\": \"traffic\"}").expect(201);
            receiver.put("/api/v1/inputs/m30", "{\"type\": \"road\"}").expect(200);

            receiver.restart();

            assertThat(receiver.get("/api/v1/inputs/m30").expect(200).json())
                    .containsEntry("type", "road")
                    .containsEntry("version", 2.0);
        }
    }
}
