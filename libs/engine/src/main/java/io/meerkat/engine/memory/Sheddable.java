package io.meerkat.engine.memory;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/**
 * A part of the state that can be asked to shrink, with the size that a measurement found.
 *
 * @param name identifies the part from one measurement to the next
 * @param shed frees about the given number of bytes, and returns whether it could free any
 * @param setFull stops the part from growing, or lets it grow again
 */
record Sheddable(String name, long bytes, LongPredicate shed, Consumer<Boolean> setFull) {
    /**
     * Returns the size to which the largest parts must be cut to free {@code excess} bytes. Smaller parts lose nothing.
     */
    static long level(List<Sheddable> parts, long excess) {
        List<Long> sizes = parts.stream()
                .map(Sheddable::bytes)
                .sorted(Comparator.reverseOrder())
                .toList();
        long above = 0;
        for (int count = 1; count <= sizes.size(); count++) {
            above += sizes.get(count - 1);
            long level = (above - excess) / count;
            if (level >= (count < sizes.size() ? sizes.get(count) : 0)) {
                return level;
            }
        }
        return 0;
    }

    /** Asks the parts above a size to shrink to it, and returns the names of those that could free nothing. */
    static List<String> cut(List<Sheddable> parts, long level) {
        List<String> stuck = new ArrayList<>();
        for (Sheddable part : parts) {
            if (part.bytes() > level && !part.shed().test(part.bytes() - level)) {
                stuck.add(part.name());
            }
        }
        return stuck;
    }
}
