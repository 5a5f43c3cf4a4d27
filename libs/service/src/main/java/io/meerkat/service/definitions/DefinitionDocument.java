package io.meerkat.service.definitions;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A rule, an action, an input, a sink or a model. Its properties are in the JSON Schema at
 * {@code /v3/api-docs/definitions.schema.json}, which is too lenient about types for a client to be generated from it.
 */
@JsonTypeName("Definition")
public record DefinitionDocument(@JsonAnyGetter Map<String, @Nullable Object> properties) {}
