package io.meerkat.formats.definition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.model.definition.Comments;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.value.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A definition's comments, from its file to JSON and back to YAML. */
class CommentsTest {
    private static List<Definition> read(String yaml) {
        return DefinitionFiles.read("", yaml.getBytes(UTF_8));
    }

    private static String roundTrip(Definition definition) {
        return YamlText.of(Definition.parseAccepted(Json.parse(Json.write(definition.stored())))
                .document());
    }

    @Test
    void eachStaysWithItsPropertyAndItsDefinition() {
        String first = """
                # Cold room 🧊
                #
                # Agreed with the inspector.
                kind: rule
                name: warm # not "hot"
                pattern:
                  # the door
                  - name: a # first
                    type: t
                message: 'bay #1 🧊' # a sign in text is no comment
                actions:
                  - fan # quietly
                  - page
                # for: 20m
                """;
        String second = """
                # Devices
                kind: table
                name: assets
                rows:
                  - source: a
                    limit: 1
                  # moved in May
                  - source: b
                    limit: 2 # ice
                """;
        for (String lineEnd : List.of("\n", "\r\n")) {
            assertThat(read(("\uFEFF" + first + "--- # version 4\n" + second).replace("\n", lineEnd)))
                    .map(CommentsTest::roundTrip)
                    .containsExactly(first, second);
        }
    }

    @Test
    void aRowKeepsItsCommentWhenRowsAreSorted() {
        Definition table = read("kind: table\nname: t\nrows:\n  - {source: z, v: 1} # last\n  - {source: a, v: 2}\n")
                .get(0);

        assertThat(roundTrip(table)).contains("- source: z # last").contains("- source: a\n");
    }

    @Test
    void aRowsKeyKeepsItsCommentsWhereverItWasWritten() {
        Definition table = read("kind: table\nname: t\nrows:\n  - v: 1 # ice\n    # moved\n    source: a # in May\n")
                .get(0);

        assertThat(roundTrip(table)).contains("  # moved\n  - source: a # ice # in May\n");
    }

    @Test
    void noneIsLostOrChangesTheDefinitionWhereverItIsPut() {
        List<String> lines = """
                - kind: action
                  name: a
                  http: &call {url: "http://h/", body: "a #x",
                    method: PUT}
                - kind: action
                  name: b
                  steps:
                    -
                      http: *call
                    - {wait: 1s}
                - {kind: rule, name: r, type: t, when: v > 1, actions: [a,
                    b]}
                - kind: rule
                  name: s
                  type: t
                  when: v > 1
                  per:
                  description: >-""".lines().toList();
        String end = "\n    text # of the description\n";
        List<Definition> bare = read(String.join("\n", lines) + end);
        var random = new Random(3);
        for (int round = 0; round < 200; round++) {
            List<String> commented = new ArrayList<>();
            List<String> notes = new ArrayList<>();
            for (String line : lines) {
                String note = "note-" + commented.size() + ".";
                int place = random.nextInt(4);
                if (place < 2) {
                    notes.add(note);
                }
                commented.add(place == 0 ? "# " + note + "\n" + line : place == 1 ? line + " # " + note : line);
            }
            List<Definition> definitions = read(String.join("\n", commented) + end);
            String printed = String.join(
                    "---\n", definitions.stream().map(CommentsTest::roundTrip).toList());

            assertThat(notes).allSatisfy(note -> assertThat(printed).containsOnlyOnce(note));
            assertThat(read(printed))
                    .map(Definition::document)
                    .isEqualTo(definitions.stream().map(Definition::document).toList());
            assertThat(definitions)
                    .map(each -> Comments.with(each.document(), Map.of()))
                    .isEqualTo(bare.stream().map(Definition::document).toList());
        }
    }

    @Test
    void aMaskHidesThemAndIsNotTakenForOne() {
        Definition rule = read("# simulated-key\n{kind: rule, name: r, type: t, when: v > 1}")
                .get(0);

        String masked = YamlText.of(MaskedDefinitions.mask(rule.document()));

        assertThat(masked).doesNotContain("simulated-key").contains("only the admin token");
        assertThat(read(masked).get(0).document()).doesNotContainKey(Comments.PROPERTY);
    }

    @Test
    void oneThatComesAsJsonCannotAddAProperty() {
        String rule =
                "{\"kind\": \"rule\", \"name\": \"r\", \"type\": \"t\", \"when\": \"v\", \"comments\": {\"when#\": \"x%senabled: false\"}}";

        assertThat(read(roundTrip(read(rule.formatted("\\n")).get(0))).get(0).document())
                .doesNotContainKey("enabled");
        assertThatThrownBy(() -> read(rule.formatted("\\r"))).hasMessageContaining("control characters");
    }
}
