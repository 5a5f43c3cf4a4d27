package io.meerkat.replication.definitions;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A definition as it once was. The document is not checked again, so it can be read whatever a later release allows. */
public record DefinitionVersion(int version, String revision, Map<String, @Nullable Object> document) {}
