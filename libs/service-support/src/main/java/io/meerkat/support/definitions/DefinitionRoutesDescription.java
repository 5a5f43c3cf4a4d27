package io.meerkat.support.definitions;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.formats.document.Documents;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.value.Node;
import io.meerkat.support.web.Body;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.ObjectSchema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.parameters.RequestBody;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.GlobalOperationCustomizer;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.web.method.HandlerMethod;

/** Fits the OpenAPI description of the routes that all kinds share to each kind, with an example that works. */
final class DefinitionRoutesDescription implements GlobalOperationCustomizer {
    private final BeanFactory beans;

    DefinitionRoutesDescription(BeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public Operation customize(Operation operation, HandlerMethod route) {
        if (!DefinitionController.class.isAssignableFrom(route.getBeanType())) {
            return operation;
        }
        Kind kind = ((DefinitionController) beans.getBean(route.getBeanType())).kind();
        if (operation.getTags() == null || operation.getTags().stream().allMatch(tag -> tag.endsWith("-controller"))) {
            operation.tags(List.of(kind.spelling() + "s"));
        }
        if (route.getMethod().getDeclaringClass() == DefinitionController.class) {
            describe(
                    operation,
                    kind,
                    List.of(route.getMethod().getParameterTypes()).contains(Body.class));
        }
        return operation;
    }

    private static void describe(Operation operation, Kind kind, boolean hasBody) {
        String word = kind.spelling();
        String capitalised = Character.toUpperCase(word.charAt(0)) + word.substring(1);
        operation.summary(operation.getSummary().replace("KIND", word));
        operation.operationId(
                operation.getOperationId().replaceFirst("_\\d+$", "").replace("Definition", capitalised));
        String yaml = example(kind);
        Map<String, @Nullable Object> document =
                Node.root(Documents.parse(yaml.getBytes(UTF_8)).get(0)).object();
        operation.getParameters().stream()
                .filter(parameter -> parameter.getName().equals("name"))
                .forEach(parameter -> parameter.example(document.get("name")));
        if (hasBody) {
            operation.requestBody(new RequestBody()
                    .required(true)
                    .content(new Content()
                            .addMediaType(
                                    "application/yaml",
                                    new MediaType().schema(new StringSchema()).example(yaml))
                            .addMediaType(
                                    "application/json",
                                    new MediaType().schema(new ObjectSchema()).example(document))));
        }
    }

    static String example(Kind kind) {
        return switch (kind) {
            case INPUT -> """
                    kind: input
                    name: m30
                    type: traffic
                    source: "{id}"
                    fields: {speed: vmed, intensity: intensidad}
                    """;
            case MODEL -> """
                    kind: model
                    name: road
                    type: traffic
                    features: [intensity, speed]
                    """;
            case ACTION -> """
                    kind: action
                    name: page
                    http: {url: "http://127.0.0.1:9000/page"}
                    """;
            case SINK -> """
                    kind: sink
                    name: archive
                    rules: [bad-traffic]
                    http: {url: "http://127.0.0.1:9000/archive"}
                    """;
            case RULE -> """
                    kind: rule
                    name: bad-traffic
                    pattern:
                      - {name: slow, type: traffic, where: speed < 45, times: 3, repeatContiguity: strict}
                    """;
        };
    }
}
