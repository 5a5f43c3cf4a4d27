package io.meerkat.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.model.Times;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventFilesTest {
    private static final String EVENT = "{\"type\":\"t\",\"source\":\"s\",\"time\":1767607200}\n";

    @TempDir
    Path folder;

    private Path file(String content) throws IOException {
        return Files.writeString(folder.resolve("data"), content);
    }

    private static InputReport read(Path file) {
        return EventFiles.read(file, null, reading -> {});
    }

    @Test
    void withoutAnInputAFileHoldsMeerkatsOwnEvents() throws IOException {
        assertThat(read(file(EVENT + EVENT)).rows()).isEqualTo(2);
    }

    @Test
    void itsOwnEventsMayBeAYamlListOfInlineObjects() throws IOException {
        assertThat(read(file("- {type: t, source: s, time: '2026-01-05T10:00:00Z', v: 1}"))
                        .rows())
                .isEqualTo(1);
    }

    @Test
    void aReadingWithoutATimeIsRefusedWithItsLine() throws IOException {
        Path file = file(EVENT + "{\"type\":\"t\",\"source\":\"s\"}");

        assertThatThrownBy(() -> read(file)).hasMessageStartingWith(file + ", line 2, time: missing");
        assertThatThrownBy(() -> Decoded.of("", file("at,v\n2026-01-05,1")))
                .hasMessageContainingAll("line 2", "add time:", "'at'");
    }

    @Test
    void aCsvFileWithoutAnInputGetsOneThatWorks() throws IOException {
        Path file = file("Site\nid,Local Date,Local Time,speed\n7,2026-01-05,10:00,41");
        String message = catchThrowable(() -> read(file)).getMessage();
        byte[] example = message.substring(message.indexOf("kind:")).getBytes(UTF_8);
        List<Reading> readings = new ArrayList<>();

        EventFiles.read(
                file, (InputDefinition) DefinitionFiles.read("example", example).get(0), readings::add);

        assertThat(readings)
                .extracting(reading -> reading.source() + " " + Times.format(reading.time()))
                .containsExactly("7 2026-01-05T10:00:00Z");
    }

    @Test
    void aMisspeltFieldIsAnErrorInAWholeFile() {
        assertThatThrownBy(() -> Decoded.of("time: '{at}', fields: {t: tmep}", file("{\"at\":1767607200,\"temp\":1}")))
                .hasMessageContaining("did you mean 'temp'?");
    }

    @Test
    void nothingToReadIsAnError() {
        assertThatThrownBy(() -> read(folder.resolve("absent"))).hasMessageEndingWith("absent: there is no such file");
        assertThatThrownBy(() -> read(folder)).hasMessageContaining("is a folder");
        assertThatThrownBy(() -> read(file("\uFEFF\n"))).hasMessageEndingWith("data: the file is empty");
        assertThatThrownBy(() -> Decoded.of("time: '{at}'", file("at,v\n")))
                .hasMessageEndingWith("data: the file has no rows of data");
    }

    @Test
    void foreignJsonWithoutAnInputGetsOneToo() throws IOException {
        Path file = file("{\"device\": {\"name\": \"a\"}, \"at\": \"01/02/2026 10:00\", \"v\": 1}");

        assertThatThrownBy(() -> read(file))
                .hasMessageContainingAll("needs an input", "source: \"{device.name}\"", "# Or use timeFormat");
    }
}
