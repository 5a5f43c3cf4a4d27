package io.meerkat.standalone.api;

import static java.util.stream.Collectors.joining;

import io.meerkat.standalone.api.ApiDocument.Operation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What clients may rely on: each route, parameter and field, with words such as its statuses, types and choices. */
final class Promises {
    private static final String HEADING = """
            # Every route, parameter and field that the API has ever had. A test fails if one of them goes.
            # Refreshing the OpenAPI documents adds to this file, and never takes from it.
            """;

    private final Map<String, Set<String>> words = new TreeMap<>();

    static Promises parse(String text) {
        var promises = new Promises();
        text.lines().filter(line -> !line.startsWith("#")).forEach(line -> {
            String[] parts = line.split(":", 2);
            promises.add(parts[0], List.of(parts[1].strip().split(" ")));
        });
        return promises;
    }

    static Promises of(ApiDocument api) {
        var promises = new Promises();
        api.operations().forEach(promises::addOperation);
        api.schemas().forEachEntry(promises::addSchema);
        return promises;
    }

    static Promises ofDefinitions(JsonNode schema) {
        var promises = new Promises();
        schema.get("definitions").forEachEntry(promises::addSchema);
        return promises;
    }

    Promises and(Promises others) {
        var both = new Promises();
        words.forEach(both::add);
        others.words.forEach(both::add);
        return both;
    }

    /** Those of these that the others lack. */
    List<String> missingFrom(Promises others) {
        List<String> missing = new ArrayList<>();
        words.forEach((place, own) -> {
            Set<String> kept = others.words.get(place);
            if (kept == null) {
                missing.add(place);
            } else {
                own.stream().filter(word -> !kept.contains(word)).forEach(word -> missing.add(place + ": " + word));
            }
        });
        return missing;
    }

    String toText() {
        return words.entrySet().stream()
                .map(entry -> (entry.getKey() + ": " + String.join(" ", entry.getValue())).strip() + "\n")
                .collect(joining("", HEADING, ""));
    }

    private void addOperation(Operation operation) {
        String route = operation.path() + " " + operation.method();
        JsonNode node = operation.node();
        add(route, List.of(operation.id()));
        for (JsonNode parameter : node.path("parameters")) {
            String place = route + " " + parameter.get("in").asString() + " "
                    + parameter.get("name").asString();
            addSchema(place, parameter.path("schema"));
            add(place, parameter.path("required").asBoolean(false) ? List.of() : List.of("optional"));
        }
        addContent(route + " body", node.at("/requestBody/content"));
        node.path("responses").forEachEntry((status, response) -> {
            add(route, List.of(status));
            if (status.startsWith("2")) {
                addContent(route + " " + status, response.path("content"));
                response.path("headers").forEachEntry((name, header) -> add(route + " " + status, List.of(name)));
            }
        });
    }

    private void addContent(String place, JsonNode content) {
        content.forEachEntry((type, media) -> {
            add(place, List.of(type));
            addSchema(place, media.path("schema"));
        });
    }

    private void addSchema(String place, JsonNode schema) {
        add(
                place,
                Stream.of("type", "enum", "$ref")
                        .map(schema::path)
                        .flatMap(value -> value.isArray() ? value.valueStream() : Stream.of(value))
                        .map(value -> value.asString("").replaceFirst("^#/.*/", ""))
                        .toList());
        schema.path("properties").forEachEntry((name, property) -> addSchema(place + "." + name, property));
        Map.of("items", "[]", "additionalProperties", ".*").forEach((keyword, mark) -> {
            if (!schema.path(keyword).isEmpty()) {
                addSchema(place + mark, schema.get(keyword));
            }
        });
        Stream.of("anyOf", "allOf").forEach(parts -> schema.path(parts).forEach(part -> addSchema(place, part)));
    }

    private void add(String place, Collection<String> more) {
        Set<String> own = words.computeIfAbsent(place, unused -> new TreeSet<>());
        more.stream().filter(word -> !word.isEmpty()).forEach(own::add);
    }
}
