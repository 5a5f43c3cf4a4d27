package io.meerkat.web.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.meerkat.formats.definition.MaskedDefinitions;
import io.meerkat.formats.definition.ServedDefinitions;
import io.meerkat.formats.document.Documents;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.FileSystemResource;
import org.springframework.core.io.Resource;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;

/** Holds the JSON Schema of definitions to the parsers. */
class DefinitionsSchemaTest {
    private static final Path PROJECT = Path.of(System.getProperty("meerkat.root"));
    private static final JsonNode FILE =
            Json.MAPPER.readTree(text(new ClassPathResource("openapi/definitions.schema.json")));
    private static final SchemaRegistry VALIDATORS = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7);
    private static final Schema SCHEMA = VALIDATORS.getSchema(FILE);
    private static final Pattern YAML_BLOCK = Pattern.compile("(?s)```yaml[^\n]*\n(.*?)```");
    private static final Pattern CHOICES = Pattern.compile("expected one of (.*), found");

    /** Each form in which the parsers take something. */
    private static final List<Node> VALUES = Node.root(parse("""
            [null, true, 0, 0.5, 1, 2, 100, 101, 100000, -1, "1", " 1 ", "0.5", "", x, x > 1, never, año_2, "{secret.X}", 1m, " 1.5h30m ",
             pt20m, P1D, get, MONDAY, "9:00", UTC, "12-25", "2026-01-05T10:00:00Z", [], [x], [1, true], [mon], [[a, b]], [null], {}, {x: null},
             {x: 1}, {x: [y]}, {x: {y: [1]}}, {max: "2"}]""").get(0)).items();

    private final List<Specimen> specimens = Node.root(parse(text(new ClassPathResource("specimens.yaml", getClass())))
                    .get(0))
            .items(item -> new Specimen(item.value()));

    @Test
    void itIsAValidSchema() {
        Schema draft = VALIDATORS.getSchema(SchemaLocation.of(SpecificationVersion.DRAFT_7.getDialectId()));

        assertThat(draft.validate(FILE)).isEmpty();
    }

    @Test
    void itHasExactlyThePropertiesThatTheParsersRead() {
        Set<String> read = new TreeSet<>();
        specimens.forEach(specimen -> specimen.slots.forEach(slot -> read.add(slot.path())));
        for (Kind kind : Kind.values()) {
            read.add(kind.spelling() + ".comments.x");
            ServedDefinitions.READ_ONLY.forEach(name -> read.add(kind.spelling() + "." + name));
        }

        assertThat(properties().keySet()).containsExactlyInAnyOrderElementsOf(read);
    }

    @Test
    void everyPropertyIsExplained() {
        assertThat(properties()).allSatisfy((path, schema) -> {
            boolean explained = schema.has("description") || target(schema).has("description");
            assertThat(explained || path.endsWith(".x")).as(path).isTrue();
        });
    }

    @Test
    void itRefusesNothingThatTheParsersAccept() {
        int accepted = 0;
        for (Specimen specimen : specimens) {
            for (Specimen.Slot slot : specimen.slots) {
                for (Object value : valuesFor(specimen, slot)) {
                    if (specimen.with(slot, value, DefinitionsSchemaTest::parsersComplaint)
                            .isEmpty()) {
                        assertThat(specimen.with(slot, value, DefinitionsSchemaTest::schemasComplaints))
                                .as("%s: %s", slot.path(), value)
                                .isEmpty();
                        accepted++;
                    }
                }
            }
        }
        assertThat(accepted).isGreaterThan(2000);
    }

    @Test
    void itOffersTheChoicesThatTheParsersHave() {
        Map<String, Set<String>> parsed = new TreeMap<>();
        specimens.forEach(specimen -> specimen.slots.forEach(slot ->
                parsed.computeIfAbsent(slot.path(), unused -> new TreeSet<>()).addAll(choices(specimen, slot))));
        Map<String, JsonNode> offered = properties();
        offered.entrySet()
                .removeIf(property ->
                        !property.getValue().has("enum") || property.getKey().endsWith(".kind"));

        assertThat(offered)
                .containsKey("rule.afterMatch")
                .allSatisfy((path, property) -> assertThat(property.get("enum")
                                .valueStream()
                                .filter(JsonNode::isString)
                                .map(JsonNode::asString))
                        .containsExactlyInAnyOrderElementsOf(parsed.get(path)));
    }

    @Test
    void itRefusesAMisspeltPropertyWhereverTheParsersDo() {
        Set<String> refused = new TreeSet<>();
        for (Specimen specimen : specimens) {
            for (Specimen.Slot slot : specimen.misspellings()) {
                // The features of a model are the user's own words, which a schema cannot know.
                if (!slot.path().matches("model\\.(separation|bounds|fallback)\\.misspelt")
                        && specimen.with(slot, 1.0, DefinitionsSchemaTest::parsersComplaint)
                                .contains("unknown property")) {
                    assertThat(specimen.with(slot, 1.0, DefinitionsSchemaTest::schemasComplaints))
                            .as(slot.path())
                            .anyMatch(complaint -> complaint.contains("misspelt"));
                    refused.add(slot.path());
                }
            }
        }
        assertThat(refused).contains("rule.misspelt", "rule.pattern.times.misspelt", "action.finally.mqtt.misspelt");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{name: a, type: t, when: x > 1}",
                "{kind: rool, name: a}",
                "{kind: rule, name: a, type: t}",
                "{kind: rule, name: meerkat.late, type: t, when: x > 1}",
                "{kind: rule, name: a b, type: t, when: x > 1}",
                "{kind: rule, name: a, type: t, when: x > 1, for: 20 minutes}",
                "{kind: rule, name: a, type: t, when: x > 1, message: {source}}",
                "[{kind: model, name: a, type: t}]",
                "{kind: sink, name: a, jdbc: {url: 'jdbc:h2:./a', username: u, password: plain}}"
            })
    void itRefusesCommonSlips(String yaml) {
        assertThat(schemasComplaints(parse(yaml).get(0))).isNotEmpty();
    }

    @Test
    void itAcceptsAListAnEmptyDocumentAndWhatTheApiAnswers() {
        String served = "{kind: rule, name: a, type: t, when: x > 1, version: 2, change: {state: new}, warnings: []}";

        assertThat(schemasComplaints(parse("[" + served + "]").get(0))).isEmpty();
        assertThat(schemasComplaints(null)).isEmpty();
    }

    @Test
    void itAcceptsEveryDefinitionInTheExamplesAndTheDocs() throws IOException {
        for (String folder : List.of("examples", "docs")) {
            List<Object> found = new ArrayList<>();
            try (Stream<Path> files = Files.walk(PROJECT.resolve(folder))) {
                files.flatMap(DefinitionsSchemaTest::yamlIn).forEach(yaml -> collectDefinitions(parse(yaml), found));
            }

            assertThat(found).as(folder).hasSizeGreaterThan(30).allSatisfy(definition -> {
                assertThat(schemasComplaints(definition)).isEmpty();
                // This is how the read token gets it.
                assertThat(schemasComplaints(
                                MaskedDefinitions.mask(Node.root(definition).object())))
                        .isEmpty();
            });
        }
    }

    private static Stream<String> yamlIn(Path file) {
        if (file.toString().endsWith(".yaml")) {
            return Stream.of(text(new FileSystemResource(file)));
        }
        // A block with no kind shows only some properties, or alternatives side by side.
        return file.toString().endsWith(".md")
                ? YAML_BLOCK
                        .matcher(text(new FileSystemResource(file)))
                        .results()
                        .map(block -> block.group(1))
                        .filter(block -> block.contains("kind:"))
                : Stream.empty();
    }

    private static void collectDefinitions(Object value, List<Object> found) {
        if (value instanceof Map<?, ?> object && object.containsKey("kind") && object.containsKey("name")) {
            found.add(object);
        } else if (value instanceof Map<?, ?> object) {
            collectDefinitions(object.values(), found);
        } else if (value instanceof Collection<?> items) {
            items.forEach(item -> collectDefinitions(item, found));
        }
    }

    private static List<Object> valuesFor(Specimen specimen, Specimen.Slot slot) {
        List<Object> values = new ArrayList<>(choices(specimen, slot));
        VALUES.forEach(value -> values.add(value.value()));
        values.add(Arrays.asList(slot.value()));
        if (slot.value() instanceof List<?> list) {
            values.addAll(list);
        }
        return values;
    }

    /** A parser lists them when it is given another. */
    private static List<String> choices(Specimen specimen, Specimen.Slot slot) {
        Matcher listed = CHOICES.matcher(specimen.with(slot, "?", DefinitionsSchemaTest::parsersComplaint));
        return listed.find() ? List.of(listed.group(1).split(", ")) : List.of();
    }

    private static String parsersComplaint(Object document) {
        try {
            Definition.parse(document);
            return "";
        } catch (BadInputException e) {
            return e.getMessage();
        }
    }

    private static List<String> schemasComplaints(Object document) {
        return SCHEMA.validate(Json.MAPPER.readTree(Json.write(document))).stream()
                .map(Object::toString)
                .toList();
    }

    /** The schema of each, by paths like those of a {@link Specimen.Slot}. */
    private static Map<String, JsonNode> properties() {
        Map<String, JsonNode> found = new TreeMap<>();
        for (Kind kind : Kind.values()) {
            collectProperties(
                    FILE.at("/definitions/" + StringUtils.capitalize(kind.spelling())), kind.spelling(), found);
        }
        return found;
    }

    private static void collectProperties(JsonNode written, String path, Map<String, JsonNode> found) {
        JsonNode schema = target(written);
        Map<String, JsonNode> own = new TreeMap<>();
        schema.path("properties").forEachEntry(own::put);
        if (schema.path("additionalProperties").isObject()) {
            own.put("x", schema.get("additionalProperties"));
        }
        own.forEach((name, property) -> {
            found.put(path + "." + name, property);
            collectProperties(property, path + "." + name, found);
        });
        schema.path("anyOf").forEach(choice -> collectProperties(choice, path, found));
    }

    private static JsonNode target(JsonNode schema) {
        return schema.has("$ref")
                ? FILE.requiredAt(schema.get("$ref").asString().substring(1))
                : schema;
    }

    private static List<Object> parse(String yaml) {
        return Documents.parse(yaml.getBytes(UTF_8));
    }

    private static String text(Resource file) {
        try {
            return file.getContentAsString(StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
