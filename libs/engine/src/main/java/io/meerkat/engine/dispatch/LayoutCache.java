package io.meerkat.engine.dispatch;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Caches a value for each layout, which is an event's list of field names. A site's events have few layouts. */
final class LayoutCache<T> {
    /**
     * The cache is cleared past this size, because devices that use ids as field names have a new layout in every
     * event.
     */
    private static final int MAX_CHARACTERS = 32_768;

    private final Function<List<String>, T> make;
    private final Consumer<T> onEviction;
    private final Map<List<String>, T> known = new HashMap<>();
    private int characters;
    private @Nullable List<String> lastLayout;
    private @Nullable T last;

    LayoutCache(Function<List<String>, T> make, Consumer<T> onEviction) {
        this.make = make;
        this.onEviction = onEviction;
    }

    @SuppressWarnings("ReferenceEquality") // A layout that is equal but not the same instance only costs a lookup.
    T get(List<String> layout) {
        T found = last;
        return layout == lastLayout && found != null ? found : lookUp(layout);
    }

    void forEach(Consumer<T> action) {
        known.values().forEach(action);
    }

    void clear() {
        known.values().forEach(onEviction);
        known.clear();
        characters = 0;
        last = null;
    }

    private T lookUp(List<String> layout) {
        T found = known.get(layout);
        if (found == null) {
            if (characters > MAX_CHARACTERS) {
                clear();
            }
            found = make.apply(layout);
            known.put(layout, found);
            characters +=
                    64 + layout.stream().mapToInt(name -> 8 + name.length()).sum();
        }
        lastLayout = layout;
        last = found;
        return found;
    }
}
