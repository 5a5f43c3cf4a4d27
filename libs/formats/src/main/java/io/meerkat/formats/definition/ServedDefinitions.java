package io.meerkat.formats.definition;

import io.meerkat.model.value.Node;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lets a definition that was saved from the REST API be used as it is. */
public final class ServedDefinitions {
    /** What the API's answers add to a definition. */
    public static final Set<String> READ_ONLY = Set.of("version", "change", "warnings");

    private ServedDefinitions() {}

    /** The document without those properties. What is not an object is left for its reader to refuse. */
    public static @Nullable Object asWritten(@Nullable Object document) {
        if (!(document instanceof Map)) {
            return document;
        }
        Map<String, @Nullable Object> written =
                new LinkedHashMap<>(Node.root(document).object());
        written.keySet().removeAll(READ_ONLY);
        return written;
    }
}
