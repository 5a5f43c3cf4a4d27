package io.meerkat.web.openapi;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What the code cannot say about its routes, from each service's {@code openapi/SERVICE/*.yaml}. A file has:
 *
 * <ul>
 *   <li>{@code routes}, by method and path, in the order of the examples. {@link RouteNote} has their form.
 *   <li>{@code tag} and {@code parameters}, for all of those routes.
 *   <li>{@code kind}, to begin with the routes that every kind of definition has.
 *   <li>{@code schemas}, in the form that {@link Schemas} reads.
 * </ul>
 */
final class RouteNotes {
    /** More than a file has routes. */
    private static final int PLACES_A_TAG = 100;

    final ObjectNode shared = Trees.parse(Trees.text(new ClassPathResource("openapi/shared.yaml")));
    final Schemas schemas = new Schemas();

    private final Map<String, RouteNote> routes = new HashMap<>();

    RouteNotes() {
        schemas.add(shared.get("schemas"));
        try {
            for (Resource file :
                    new PathMatchingResourcePatternResolver().getResources("classpath*:openapi/*/*.yaml")) {
                String service = file.getURL().getPath().replaceFirst(".*/([^/]+)/[^/]+$", "$1");
                add(service, Trees.parse(Trees.text(file)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Optional<RouteNote> of(String method, String path) {
        return Optional.ofNullable(
                routes.get(method.toUpperCase(Locale.ROOT) + " " + path.replaceFirst("^/api/v1", "")));
    }

    /** Where a tag's routes begin in the order of all examples. */
    int placeOf(String tag) {
        return PLACES_A_TAG
                * (1 + List.copyOf(shared.get("tags").propertyNames()).indexOf(tag));
    }

    private void add(String service, ObjectNode own) {
        ObjectNode file =
                own.has("kind") ? Trees.merge(routesOfKind(own.get("kind").asString()), own) : own;
        schemas.add(file.path("schemas"));
        ObjectNode parameters = Trees.merge(shared.get("parameters").deepCopy().asObject(), file.path("parameters"));
        int place = 0;
        for (Map.Entry<String, JsonNode> route : file.get("routes").properties()) {
            ObjectNode notes = route.getValue().asObject();
            notes.putIfAbsent("tags", notes.arrayNode().add(file.get("tag")));
            notes.put(RouteNote.PLACE, placeOf(notes.get("tags").get(0).asString()) + place++);
            routes.put(route.getKey(), new RouteNote(service, notes, parameters));
        }
    }

    private static ObjectNode routesOfKind(String kind) {
        return Trees.parse(Trees.text(new ClassPathResource("openapi/definitions.yaml"))
                .replace("KIND", kind)
                .replace("TITLE", StringUtils.capitalize(kind)));
    }
}
