package io.meerkat.standalone.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.meerkat.standalone.api.ApiDocument.Operation;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A request as Swagger UI would send it. The body is empty if there is none. */
record Example(Operation operation, Map<String, String> parameters, String mediaType, String body) {
    /** One for each example of a parameter, with the body that the page shows first, or else with each body. */
    static List<Example> of(Operation operation, boolean everyBody) {
        List<Example> bodies = new ArrayList<>();
        operation
                .node()
                .at("/requestBody/content")
                .forEachEntry((type, media) -> media.path("examples")
                        .forEach(example ->
                                bodies.add(new Example(operation, Map.of(), type, text(example.get("value"))))));
        if (bodies.isEmpty()) {
            bodies.add(new Example(operation, Map.of(), "application/json", ""));
        }
        List<Example> examples = everyBody ? bodies : bodies.subList(0, 1);
        for (JsonNode parameter : operation.node().path("parameters")) {
            List<JsonNode> values = parameter.has("example")
                    ? List.of(parameter.get("example"))
                    : parameter.path("examples").findValues("value");
            if (!values.isEmpty()) {
                examples = examples.stream()
                        .flatMap(example -> values.stream()
                                .map(value -> example.with(parameter.get("name").asString(), text(value))))
                        .toList();
            }
        }
        return examples;
    }

    Example with(String parameter, String value) {
        Map<String, String> all = new LinkedHashMap<>(parameters);
        all.put(parameter, value);
        return new Example(operation, all, mediaType, body);
    }

    Example withBody(String other) {
        return new Example(operation, parameters, mediaType, other);
    }

    /** The path and the query. */
    String target() {
        String path = operation.path();
        List<String> query = new ArrayList<>();
        for (Map.Entry<String, String> parameter : parameters.entrySet()) {
            String slot = "{" + parameter.getKey() + "}";
            String value = URLEncoder.encode(parameter.getValue(), UTF_8);
            if (path.contains(slot)) {
                path = path.replace(slot, value);
            } else {
                query.add(parameter.getKey() + "=" + value);
            }
        }
        return query.isEmpty() ? path : query.stream().collect(joining("&", path + "?", ""));
    }

    private static String text(JsonNode value) {
        return value.isString() ? value.asString() : value.toString();
    }

    @Override
    public String toString() {
        return operation.method() + " " + target() + " " + body;
    }
}
