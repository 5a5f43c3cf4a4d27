package io.meerkat.standalone.api;

import io.meerkat.standalone.api.ApiDocument.Operation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Finds what an OpenAPI document leaves unsaid. */
final class Gaps {
    private final ApiDocument api;
    private final List<String> found = new ArrayList<>();
    private final Set<String> ids = new HashSet<>();
    private final Set<String> linked = new HashSet<>();

    private Gaps(ApiDocument api) {
        this.api = api;
    }

    static List<String> in(ApiDocument api) {
        var gaps = new Gaps(api);
        api.operations().forEach(gaps::checkOperation);
        api.schemas().forEachEntry(gaps::checkSchema);
        return gaps.found;
    }

    private void checkOperation(Operation operation) {
        JsonNode node = operation.node();
        for (String part : List.of("summary", "description", "operationId", "x-order")) {
            require(says(node, part), operation, "has no " + part);
        }
        require(ids.add(operation.id()), operation, "shares its operationId");
        require(api.root.get("tags").findValues("name").contains(node.at("/tags/0")), operation, "has no known tag");
        node.path("parameters").forEach(parameter -> checkParameter(operation, parameter));
        if (node.has("requestBody")) {
            JsonNode content = node.at("/requestBody/content");
            checkContent(operation + " body", content);
            require(
                    content.valueStream().limit(1).allMatch(media -> media.has("examples")),
                    operation,
                    "has no example body");
        }
        JsonNode responses = node.path("responses");
        require(
                responses.propertyNames().stream().anyMatch(status -> status.startsWith("2")),
                operation,
                "has no answer");
        require(
                Stream.of("400", "401", "403", "default").allMatch(responses::has),
                operation,
                "lacks the usual errors");
        responses.forEachEntry((status, response) -> {
            require(says(response, "description"), operation + " " + status, "has no description");
            if (!status.equals("204")) {
                checkContent(operation + " " + status, response.path("content"));
            }
            response.path("links")
                    .forEach(link -> link.get("parameters")
                            .propertyNames()
                            .forEach(name -> linked.add(link.get("operationId").asString() + " " + name)));
        });
    }

    private void checkParameter(Operation operation, JsonNode parameter) {
        String name = parameter.get("name").asString();
        require(says(parameter, "description"), operation + " " + name, "has no description");
        require(
                !parameter.path("required").asBoolean(false)
                        || parameter.has("example")
                        || parameter.has("examples")
                        || linked.contains(operation.id() + " " + name),
                operation + " " + name,
                "has no example, and no link from an earlier answer");
    }

    private void checkContent(String place, JsonNode content) {
        require(!content.isEmpty(), place, "has no schema");
        content.forEachEntry((type, media) -> {
            JsonNode whole = media.path("schema");
            JsonNode schema = api.target(whole.has("items") ? whole.get("items") : whole);
            boolean real = Stream.of("properties", "anyOf", "allOf").anyMatch(schema::has)
                    || schema.path("description").asString("").contains("definitions.schema.json")
                    || (!type.endsWith("json") && schema.has("type"));
            require(real, place, "has no schema");
            checkSchema(place, media.path("schema"));
            if (type.endsWith("json")) {
                media.path("examples")
                        .forEach(example -> checkExample(place, example.get("value"), media.get("schema")));
            }
        });
    }

    private void checkSchema(String place, JsonNode schema) {
        schema.path("examples").forEach(example -> checkExample(place, example, schema));
        schema.path("properties").forEachEntry((name, property) -> {
            require(
                    says(property, "description") || says(api.target(property), "description"),
                    place + "." + name,
                    "has no description");
            checkSchema(place + "." + name, property);
        });
        Stream.of("items", "additionalProperties")
                .filter(schema::has)
                .forEach(part -> checkSchema(place, schema.get(part)));
        Stream.of("anyOf", "allOf").forEach(parts -> schema.path(parts).forEach(part -> checkSchema(place, part)));
    }

    private void checkExample(String place, JsonNode example, JsonNode schema) {
        api.departures(example, schema).forEach(departure -> found.add(place + " has a wrong example: " + departure));
    }

    private static boolean says(JsonNode node, String part) {
        return !node.path(part).asString("").isBlank();
    }

    private void require(boolean holds, Object place, String otherwise) {
        if (!holds) {
            found.add(place + " " + otherwise);
        }
    }
}
