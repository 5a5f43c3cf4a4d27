package io.meerkat.standalone.api;

import static java.util.stream.Collectors.joining;

import io.meerkat.model.value.Json;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Writes JSON with about one parameter, response or field on a line, so that a change reads well as a diff. */
final class Layout {
    private static final int LONGEST_LINE = 200;

    private Layout() {}

    static String of(JsonNode document) {
        return of(document, "\n") + "\n";
    }

    private static String of(JsonNode node, String lineStart) {
        if (!node.isContainer() || node.toString().length() <= LONGEST_LINE) {
            return node.toString();
        }
        String inner = lineStart + "  ";
        Stream<String> parts = node.isArray()
                ? node.valueStream().map(item -> of(item, inner))
                : node.propertyStream().map(entry -> Json.write(entry.getKey()) + ": " + of(entry.getValue(), inner));
        return parts.collect(
                joining("," + inner, (node.isArray() ? "[" : "{") + inner, lineStart + (node.isArray() ? "]" : "}")));
    }
}
