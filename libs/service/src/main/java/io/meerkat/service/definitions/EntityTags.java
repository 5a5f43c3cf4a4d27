package io.meerkat.service.definitions;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Revisions as HTTP entity tags. */
final class EntityTags {
    private EntityTags() {}

    static String of(String revision) {
        return '"' + revision + '"';
    }

    /**
     * The one revision that an {@code If-Match} header requires. Of several, that is the current one if it is among them.
     * Quotes may be missing, as shells eat them, and a proxy that compresses may have made the tag weak.
     */
    static String required(String header, @Nullable String current) {
        List<String> revisions = Stream.of(header.split(",", -1))
                .map(tag -> tag.strip().replaceFirst("^W/", "").replace("\"", ""))
                .toList();
        return current != null && revisions.contains(current) ? current : revisions.get(0);
    }
}
