package io.meerkat.support.web;

import static java.util.Objects.requireNonNullElse;

import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.ObjectSchema;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.parameters.QueryParameter;
import io.swagger.v3.oas.models.parameters.RequestBody;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import io.swagger.v3.oas.models.servers.Server;
import java.math.BigDecimal;
import java.util.List;
import org.springdoc.core.customizers.GlobalOpenApiCustomizer;
import org.springdoc.core.customizers.GlobalOperationCustomizer;
import org.springdoc.core.utils.SpringDocUtils;
import org.springframework.core.env.Environment;
import org.springframework.web.method.HandlerMethod;

/** Adds to the OpenAPI description what all routes share: tokens, paging, bodies and problem details. */
final class ApiDescription implements GlobalOpenApiCustomizer, GlobalOperationCustomizer {
    private static final String PROBLEM = "ProblemDetails";
    private static final String TOKEN = "token";

    private final String service;

    ApiDescription(Environment environment) {
        this.service = environment.getRequiredProperty("spring.application.name");
        SpringDocUtils.getConfig().addRequestWrapperToIgnore(Body.class, Paging.class);
    }

    @Override
    public void customise(OpenAPI api) {
        api.info(new Info()
                .title("Meerkat " + service)
                .version("v1")
                .description(
                        "Bodies are JSON or YAML, whatever their content type. Errors are RFC 9457 problem details."));
        api.servers(List.of(new Server().url("/")));
        api.components(requireNonNullElse(api.getComponents(), new Components())
                .addSchemas(PROBLEM, problemSchema())
                .addSecuritySchemes(
                        TOKEN,
                        new SecurityScheme()
                                .type(SecurityScheme.Type.HTTP)
                                .scheme("bearer")
                                .description("Needed once meerkat.security.admin-token is set.")));
        api.security(List.of(new SecurityRequirement(), new SecurityRequirement().addList(TOKEN)));
    }

    @Override
    public Operation customize(Operation operation, HandlerMethod route) {
        List<Class<?>> parameters = List.of(route.getMethod().getParameterTypes());
        if (parameters.contains(Paging.class)) {
            describePaging(operation);
        }
        if (parameters.contains(Body.class) && operation.getRequestBody() == null) {
            operation.requestBody(new RequestBody()
                    .required(true)
                    .content(new Content()
                            .addMediaType("application/json", new MediaType().schema(new ObjectSchema()))));
        }
        operation.getResponses().putIfAbsent("default", new ApiResponse().description("The request failed"));
        operation.getResponses().forEach((status, response) -> {
            if (!status.startsWith("2") && !status.startsWith("3")) {
                response.content(new Content()
                        .addMediaType(
                                "application/problem+json", new MediaType().schema(new Schema<>().$ref(PROBLEM))));
            }
        });
        return operation;
    }

    private static void describePaging(Operation operation) {
        operation.addParametersItem(new QueryParameter()
                .name("limit")
                .description("The most items on a page")
                .schema(new IntegerSchema()
                        ._default(Paging.DEFAULT_LIMIT)
                        .minimum(BigDecimal.ONE)
                        .maximum(BigDecimal.valueOf(Paging.MAX_LIMIT))));
        operation.addParametersItem(new QueryParameter()
                .name("cursor")
                .description("The `next` of the page before")
                .schema(new StringSchema()));
    }

    private static Schema<?> problemSchema() {
        return new ObjectSchema()
                .addProperty("type", new StringSchema())
                .addProperty("title", new StringSchema())
                .addProperty("status", new IntegerSchema())
                .addProperty("detail", new StringSchema().description("The place and the cause"))
                .addProperty("instance", new StringSchema().description("The request's path"))
                .addProperty("field", new StringSchema().description("A path such as pattern[0].where"))
                .addProperty("line", new IntegerSchema())
                .addProperty("column", new IntegerSchema().description("Within the field's text, or else the line"));
    }
}
