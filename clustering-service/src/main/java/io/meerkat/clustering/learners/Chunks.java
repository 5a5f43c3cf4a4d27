package io.meerkat.clustering.learners;

import io.meerkat.model.value.Json;
import java.util.ArrayList;
import java.util.List;

/** Divides a list among messages. */
final class Chunks {
    private Chunks() {}

    /** Runs of items whose JSON has at most this many bytes. A larger item is a run by itself. */
    static <T> List<List<T>> of(List<T> items, int maxBytes) {
        List<List<T>> chunks = new ArrayList<>();
        int start = 0;
        long bytes = 0;
        for (int i = 0; i < items.size(); i++) {
            int size = Json.MAPPER.writeValueAsBytes(items.get(i)).length + 1;
            if (i > start && bytes + size > maxBytes) {
                chunks.add(items.subList(start, i));
                start = i;
                bytes = 0;
            }
            bytes += size;
        }
        if (start < items.size()) {
            chunks.add(items.subList(start, items.size()));
        }
        return chunks;
    }
}
