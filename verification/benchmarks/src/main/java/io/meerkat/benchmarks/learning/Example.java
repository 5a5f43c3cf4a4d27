package io.meerkat.benchmarks.learning;

import static java.util.Objects.requireNonNull;

import io.meerkat.backtest.Scenario;
import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.formats.input.EventFiles;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Values;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The input, model and rule of a folder in {@code examples}, so that what is measured is what users are given. */
record Example(InputDefinition input, ModelDefinition model, Definition rule) {
    static Example named(String folder) {
        String name = "/examples/" + folder + "/definitions.yaml";
        try (InputStream in = requireNonNull(Example.class.getResourceAsStream(name), name)) {
            List<Definition> all = DefinitionFiles.read(name, in.readAllBytes());
            return new Example((InputDefinition) all.get(0), (ModelDefinition) all.get(1), all.get(2));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** With some properties of the model and of the rule replaced; each argument is a JSON object. */
    Example with(String modelChanges, String ruleChanges) {
        return new Example(input, (ModelDefinition) changed(model, modelChanges), changed(rule, ruleChanges));
    }

    /** A file's readings, in order of time. */
    List<Reading> read(Path file) {
        List<Reading> readings = new ArrayList<>();
        EventFiles.read(file, input, readings::add);
        readings.sort(Comparator.comparingLong(Example::timeOf));
        return readings;
    }

    /** Each match as the indexes of its readings, which must be in order of time. */
    List<List<Integer>> matches(List<Reading> history, List<Reading> readings) {
        List<List<Integer>> matches = new ArrayList<>();
        new Scenario(List.of(model, rule), history, readings, null)
                .run(match -> matches.add(match.steps().values().stream()
                        .flatMap(List::stream)
                        .map(event -> (int) event.sequence() - 1)
                        .toList()));
        return matches;
    }

    static long timeOf(Reading reading) {
        return requireNonNull(reading.time());
    }

    static double number(Reading reading, String field) {
        return Values.toNumber(reading.data().get(field));
    }

    private static Definition changed(Definition definition, String changes) {
        Map<String, @Nullable Object> document = new LinkedHashMap<>(definition.document());
        document.putAll(Node.root(Json.parse(changes)).object());
        return Definition.parse(document);
    }
}
