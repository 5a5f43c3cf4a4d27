package io.meerkat.web.openapi;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The named schemas: those of definitions, and those of the {@link RouteNotes}. The latter are JSON Schema with three
 * short forms:
 *
 * <ul>
 *   <li>{@code $ref} is a bare name.
 *   <li>{@code properties} implies an object, and each is required unless its name ends in {@code ?}.
 *   <li>{@code AlarmPage} is a page of {@code Alarm}, and so for any other name.
 * </ul>
 */
final class Schemas {
    static final String OF_DEFINITIONS = "openapi/definitions.schema.json";

    private static final String PLACE = "#/components/schemas/";
    private static final String PAGE = """
            description: One page of a list.
            properties:
              items: {type: array, description: As many as `limit` allows., items: {$ref: ITEM}}
              next: {type: [string, 'null'], description: 'The `cursor` of the next page, or null at the end.', examples: [null]}
            """;

    private final ObjectNode named = Trees.object();

    Schemas() {
        String definitions = Trees.text(new ClassPathResource(OF_DEFINITIONS));
        Trees.merge(
                named, Trees.parse(definitions.replace("#/definitions/", PLACE)).get("definitions"));
        // Only editors know these keywords.
        named.forEach(schema -> schema.asObject().remove(List.of("patternErrorMessage", "doNotSuggest")));
    }

    void add(JsonNode shortForms) {
        shortForms.forEachEntry((name, schema) -> named.set(name, expand(schema)));
    }

    /** Writes out the short forms, in place. */
    static JsonNode expand(JsonNode schema) {
        if (!(schema instanceof ObjectNode object)) {
            schema.forEach(Schemas::expand);
            return schema;
        }
        if (object.has("$ref")) {
            object.put("$ref", PLACE + object.get("$ref").asString());
        }
        if (object.remove("properties") instanceof ObjectNode written) {
            ObjectNode properties = object.put("type", "object").putObject("properties");
            ArrayNode required = object.arrayNode();
            written.forEachEntry((name, property) -> {
                properties.set(name.replace("?", ""), expand(property));
                if (!name.endsWith("?")) {
                    required.add(name);
                }
            });
            if (!required.isEmpty()) {
                object.set("required", required);
            }
        }
        List.of("items", "additionalProperties", "allOf", "anyOf").forEach(keyword -> expand(object.path(keyword)));
        return object;
    }

    /** Those that a part of a document leads to. Any that is not known here is taken from {@code generated}. */
    ObjectNode usedBy(JsonNode part, JsonNode generated) {
        Map<String, JsonNode> used = new TreeMap<>();
        collect(part, generated, used);
        return Trees.object().setAll(used);
    }

    private void collect(JsonNode part, JsonNode generated, Map<String, JsonNode> used) {
        for (String reference : part.findValuesAsString("$ref")) {
            String name = reference.substring(reference.lastIndexOf('/') + 1);
            if (reference.startsWith(PLACE) && !used.containsKey(name)) {
                JsonNode schema = find(name, generated);
                used.put(name, schema);
                collect(schema, generated, used);
            }
        }
    }

    private JsonNode find(String name, JsonNode generated) {
        String item = name.replaceFirst("Page$", "");
        if (!named.has(item)) {
            return generated.required(name);
        }
        return item.equals(name) ? named.get(name) : expand(Trees.parse(PAGE.replace("ITEM", item)));
    }
}
