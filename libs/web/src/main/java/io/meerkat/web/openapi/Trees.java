package io.meerkat.web.openapi;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.formats.document.Documents;
import io.meerkat.model.value.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.springframework.core.io.Resource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads and merges the documents that a description is made from. */
final class Trees {
    private Trees() {}

    static String text(Resource file) {
        try {
            return file.getContentAsString(UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** By way of text, so that an alias becomes a copy and a whole number has no fraction. */
    static ObjectNode parse(String jsonOrYaml) {
        return Json.MAPPER
                .readTree(Json.write(Documents.parse(jsonOrYaml.getBytes(UTF_8)).get(0)))
                .asObject();
    }

    static ObjectNode object() {
        return Json.MAPPER.createObjectNode();
    }

    /** Copies the properties of {@code over} into {@code base}. Where both have an object, those are merged in turn. */
    static ObjectNode merge(ObjectNode base, JsonNode over) {
        over.forEachEntry((name, value) -> {
            if (value.isObject() && base.get(name) instanceof ObjectNode inner) {
                merge(inner, value);
            } else {
                base.set(name, value.deepCopy());
            }
        });
        return base;
    }
}
