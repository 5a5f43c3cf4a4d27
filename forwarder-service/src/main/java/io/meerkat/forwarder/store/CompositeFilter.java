package io.meerkat.forwarder.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Selects composite events. An empty list or a null matches all.
 *
 * @param since the earliest {@code time}
 */
public record CompositeFilter(
        List<String> rules, @Nullable String key, @Nullable Long since) {
    public static final CompositeFilter ALL = ofRules(List.of());

    public static CompositeFilter ofRules(List<String> rules) {
        return new CompositeFilter(rules, null, null);
    }
}
