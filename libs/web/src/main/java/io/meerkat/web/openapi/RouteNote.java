package io.meerkat.web.openapi;

import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The notes on one route. They are an OpenAPI operation, with these short forms:
 *
 * <ul>
 *   <li>{@code parameters} are by name, and add to those that the route's method has.
 *   <li>A response may be only its description, or have a {@code schema} for its JSON. An error's body is a problem.
 *   <li>A body in {@code application/yaml} is offered as JSON too, with the same examples.
 * </ul>
 *
 * @param usualParameters by name, what to say of a parameter unless the route says otherwise
 */
record RouteNote(String service, ObjectNode notes, ObjectNode usualParameters) {
    /** The property that orders tags and operations, since neither paths nor methods follow the examples' story. */
    static final String PLACE = "x-order";

    /** The whole operation, given the parameters that the code has and the errors that any route can give. */
    ObjectNode operation(JsonNode coded, JsonNode usualErrors) {
        ObjectNode operation = notes.deepCopy();
        operation.remove("parameters");
        if (!coded.isEmpty()) {
            ArrayNode parameters = operation.putArray("parameters");
            coded.forEach(parameter -> parameters.add(parameter(parameter)));
        }
        ObjectNode usual = usualErrors.deepCopy().asObject();
        if (operation.get("requestBody") instanceof ObjectNode body) {
            describeBody(body);
        } else {
            usual.remove("413");
        }
        Map<String, JsonNode> responses = new TreeMap<>();
        Trees.merge(usual, operation.get("responses"))
                .forEachEntry((status, response) -> responses.put(status, response(status, response)));
        return operation.set("responses", Trees.object().setAll(responses));
    }

    private ObjectNode parameter(JsonNode coded) {
        String name = coded.get("name").asString();
        ObjectNode parameter = Trees.merge(coded.deepCopy().asObject(), usualParameters.path(name));
        Trees.merge(parameter, notes.path("parameters").path(name));
        // Null in Java means that it was left out, which `required` already says.
        ObjectNode schema = parameter.get("schema").asObject();
        if (schema.get("type") instanceof ArrayNode types) {
            schema.set("type", types.get(0));
        }
        return parameter.has("examples") ? parameter.without("example") : parameter;
    }

    private static void describeBody(ObjectNode body) {
        ObjectNode content = body.put("required", true).get("content").asObject();
        expand(content);
        if (content.get("application/yaml") instanceof ObjectNode yaml) {
            ObjectNode json = yaml.deepCopy();
            json.path("examples")
                    .forEach(example -> example.asObject()
                            .set("value", Trees.parse(example.get("value").asString())));
            content.set("application/json", json);
        }
    }

    private static ObjectNode response(String status, JsonNode written) {
        ObjectNode response =
                written.isObject() ? written.asObject() : Trees.object().set("description", written);
        JsonNode schema = response.remove("schema");
        if (!status.startsWith("2")) {
            schemaOf(response, "application/problem+json").put("$ref", "Problem");
        } else if (schema != null) {
            Trees.merge(schemaOf(response, "application/json"), schema);
        }
        expand(response.path("content"));
        return response;
    }

    private static ObjectNode schemaOf(ObjectNode response, String type) {
        return response.withObjectProperty("content").putObject(type).putObject("schema");
    }

    private static void expand(JsonNode content) {
        content.forEach(media -> Schemas.expand(media.path("schema")));
    }
}
