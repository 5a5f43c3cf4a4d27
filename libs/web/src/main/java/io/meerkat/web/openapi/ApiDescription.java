package io.meerkat.web.openapi;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.meerkat.model.value.Json;
import io.meerkat.web.Body;
import io.meerkat.web.Paging;
import io.swagger.v3.core.util.Json31;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.parameters.QueryParameter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.springdoc.core.customizers.GlobalOpenApiCustomizer;
import org.springdoc.core.customizers.GlobalOperationCustomizer;
import org.springdoc.core.utils.SpringDocUtils;
import org.springframework.beans.BeanUtils;
import org.springframework.web.method.HandlerMethod;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes an OpenAPI document from the routes and parameters that springdoc finds in the code, and the {@link RouteNotes}. */
final class ApiDescription implements GlobalOpenApiCustomizer, GlobalOperationCustomizer {
    private static final String TOKEN = "token";

    ApiDescription() {
        SpringDocUtils.getConfig().addRequestWrapperToIgnore(Body.class, Paging.class);
    }

    @Override
    public Operation customize(Operation operation, HandlerMethod route) {
        if (List.of(route.getMethod().getParameterTypes()).contains(Paging.class)) {
            operation.addParametersItem(new QueryParameter()
                    .name(Paging.LIMIT)
                    .schema(new IntegerSchema()
                            ._default(Paging.DEFAULT_LIMIT)
                            .minimum(BigDecimal.ONE)
                            .maximum(BigDecimal.valueOf(Paging.MAX_LIMIT))));
            operation.addParametersItem(new QueryParameter().name(Paging.CURSOR).schema(new StringSchema()));
        }
        return operation;
    }

    @Override
    public void customise(OpenAPI api) {
        try {
            JsonNode described = describe(Json.MAPPER.readTree(Json31.mapper().writeValueAsString(api)));
            BeanUtils.copyProperties(Json31.mapper().readValue(described.toString(), OpenAPI.class), api);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JsonNode describe(JsonNode found) {
        var notes = new RouteNotes();
        Set<String> services = new HashSet<>();
        Map<String, JsonNode> paths = new TreeMap<>();
        found.path("paths").forEachEntry((path, methods) -> {
            ObjectNode operations = Trees.object();
            methods.forEachEntry((method, coded) -> {
                operations.set(method, coded);
                notes.of(method, path).ifPresent(route -> {
                    operations.set(method, route.operation(coded.path("parameters"), notes.shared.get("errors")));
                    services.add(route.service());
                });
            });
            paths.put(path, operations);
        });

        ObjectNode api = Trees.object().set("openapi", found.get("openapi"));
        api.putObject("info")
                .put(
                        "title",
                        services.size() == 1 ? "Meerkat " + services.iterator().next() : "Meerkat")
                .put("version", "v1")
                .set("description", notes.shared.get("description"));
        api.putArray("servers").addObject().put("url", "/");
        api.putObject("paths").setAll(paths);
        api.set("tags", tags(notes, api.get("paths")));

        // A token or none, since only the site's settings say which.
        api.putArray("security").add(Trees.object()).addObject().putArray(TOKEN);
        ObjectNode components = api.putObject("components");
        components.set("schemas", notes.schemas.usedBy(api.get("paths"), found.at("/components/schemas")));
        components
                .putObject("securitySchemes")
                .putObject(TOKEN)
                .put("type", "http")
                .put("scheme", "bearer")
                .set("description", notes.shared.get(TOKEN));
        return api;
    }

    private static ArrayNode tags(RouteNotes notes, JsonNode paths) {
        List<String> used = paths.findValues("tags").stream()
                .map(tags -> tags.get(0).asString())
                .toList();
        ArrayNode tags = Json.MAPPER.createArrayNode();
        notes.shared.get("tags").forEachEntry((name, description) -> {
            if (used.contains(name)) {
                tags.addObject()
                        .put("name", name)
                        .put(RouteNote.PLACE, notes.placeOf(name))
                        .set("description", description);
            }
        });
        return tags;
    }
}
