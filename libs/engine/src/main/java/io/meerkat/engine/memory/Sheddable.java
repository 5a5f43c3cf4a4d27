package io.meerkat.engine.memory;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/**
 * A part of the state that can be asked to shrink, as a census found it.
 *
 * @param name the same in every census
 * @param shed frees about so many bytes, and says whether it could free any
 * @param close stops it from growing, or lets it again
 */
record Sheddable(String name, long bytes, LongPredicate shed, Consumer<Boolean> setFull) {
    /** The level to which the largest holdings must be cut to free so many bytes. Those below it lose nothing. */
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

    /** Asks those above a level to shrink to it, and returns the names of any that could not free a byte. */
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
