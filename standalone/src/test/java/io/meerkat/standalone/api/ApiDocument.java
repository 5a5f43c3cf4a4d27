package io.meerkat.standalone.api;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.meerkat.model.value.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An OpenAPI document, as a client reads it. */
final class ApiDocument {
    private static final SchemaRegistry VALIDATORS =
            SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

    record Operation(String method, String path, JsonNode node) {
        String id() {
            return node.path("operationId").asString();
        }

        @Override
        public String toString() {
            return method + " " + path;
        }
    }

    final JsonNode root;

    private final Map<JsonNode, Schema> validators = new HashMap<>();
    private final JsonNode closedSchemas;

    ApiDocument(JsonNode root) {
        this.root = root;
        this.closedSchemas = closed(schemas());
    }

    JsonNode schemas() {
        return root.requiredAt("/components/schemas");
    }

    /** In the order in which the page shows them. */
    List<Operation> operations() {
        List<Operation> operations = new ArrayList<>();
        root.get("paths")
                .forEachEntry((path, methods) -> methods.forEachEntry(
                        (method, node) -> operations.add(new Operation(method.toUpperCase(Locale.ROOT), path, node))));
        operations.sort(Comparator.comparingInt(
                operation -> operation.node().path("x-order").asInt(0)));
        return operations;
    }

    /** The schema that a {@code $ref} leads to, or else the schema itself. */
    JsonNode target(JsonNode schema) {
        return schema.has("$ref")
                ? root.requiredAt(schema.get("$ref").asString().substring(1))
                : schema;
    }

    /** Where a value departs from a schema. A property that the schema does not name counts as a departure. */
    List<String> departures(JsonNode value, JsonNode schema) {
        return validators
                .computeIfAbsent(
                        schema,
                        unused -> VALIDATORS.getSchema(closed(schema).asObject().set("$defs", closedSchemas)))
                .validate(value, run -> run.executionConfig(settings -> settings.formatAssertionsEnabled(true)))
                .stream()
                .map(Object::toString)
                .toList();
    }

    /** The documents leave answers open, so that clients accept what a later release adds. */
    private static JsonNode closed(JsonNode schema) {
        JsonNode copy = Json.MAPPER.readTree(schema.toString().replace("#/components/schemas/", "#/$defs/"));
        close(copy);
        return copy;
    }

    private static void close(JsonNode node) {
        node.forEach(ApiDocument::close);
        JsonNode type = node.path("type");
        if (node instanceof ObjectNode schema
                && !type.isObject()
                && type.toString().contains("\"object\"")) {
            schema.putIfAbsent("additionalProperties", schema.booleanNode(false));
        }
    }
}
