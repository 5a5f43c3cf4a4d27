package io.meerkat.standalone.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.reader.CsvReader;
import io.meerkat.formats.Limits;
import io.meerkat.formats.definition.YamlText;
import io.meerkat.formats.document.Documents;
import io.meerkat.formats.document.LineIndex;
import io.meerkat.formats.text.Csv;
import io.meerkat.formats.text.Errors;
import io.meerkat.formats.text.Text;
import io.meerkat.model.value.Values;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class OutputTest {
    @Provide
    Arbitrary<String> awkwardText() {
        return Arbitraries.of(
                        "a", "é", "😀", "1", "0", ".", "e", "-", "+", "=", "@", " ", ",", ";", "\"", "'", "\n", "\r",
                        "\t", "\\", "#", ":", "!", "&", "*", "?", "|", ">", "%", "[", "]", "{", "}", "~", "null",
                        "True", "<<", "---", "\u0085", "\u00a0", "\u202e", "\uFEFF")
                .list()
                .ofMaxSize(5)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "12", tries = 1500)
    void yamlReadsBackTheSameAfterTheTerminal(@ForAll("awkwardText") String text) {
        Map<String, Object> document = Map.of(
                "text", text, "list", List.of(text, Values.number("1.50"), true), "object", Map.of(text, List.of()));
        String printed = YamlText.of(document).lines().map(Errors::printable).collect(Collectors.joining("\n"));

        try (Text yaml = Text.open(new ByteArrayInputStream(printed.getBytes(UTF_8)), Limits.DEFAULT)) {
            assertThat(Documents.items(yaml, Limits.DEFAULT, LineIndex.ofListItems())
                            .get(0)
                            .value())
                    .as(printed)
                    .isEqualTo(document);
        }
    }

    @Property(seed = "13", tries = 1000)
    void csvKeepsItsCellsAndNoneStartsAFormulaWhateverItIsSplitAt(@ForAll("awkwardText") String text) {
        String cell = Errors.printable(text);
        String line = Csv.line(List.of("x", cell, "y"));
        List<String> read = CsvReader.builder().ofSingleCsvRecord(line).getFields();

        assertThat(read).hasSize(3);
        assertThat(read.get(1).replace("'", "")).isEqualTo(cell.replace("'", ""));
        for (String part : read.get(1).split(";", -1)) {
            assertThat(part.matches("[ \"]*[-+=@].*") && Double.isNaN(Values.toNumber(part)))
                    .as(line)
                    .isFalse();
        }
    }

    @Example
    void numbersStayNumbers() {
        assertThat(Csv.line(List.of("-3.5", "-1e-7", "-1+1", "a-b", "x, \"y\"")))
                .isEqualTo("-3.5,-1e-7,'-1+1,a-b,\"x, \"\"y\"\"\"");
    }
}
