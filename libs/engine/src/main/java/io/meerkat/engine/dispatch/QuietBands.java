package io.meerkat.engine.dispatch;

import io.meerkat.engine.rule.Guard;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.event.Fields;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells the ordinary readings, which fit no condition, by a few comparisons. A field that every condition limits has a
 * band between the limits, and a value in any one band rules them all out: {@code speed < 43 && flow < 130} has two.
 */
final class QuietBands {
    private static final int MOST = 4;

    private record Band(String field, double above, double below) {}

    private final List<Band> bands;
    private final double[] above;
    private final double[] below;
    private final int[] slots;
    private final List<String> guarded;
    private @Nullable List<String> layout;
    private boolean complete;

    QuietBands(List<List<Guard>> conditions) {
        List<FieldPath> fields = conditions.stream()
                .flatMap(List::stream)
                .map(Guard::field)
                .distinct()
                .toList();
        guarded = fields.stream().map(FieldPath::text).toList();
        bands = fields.stream()
                .filter(field -> field.parts().size() == 1 && !field.isBuiltIn())
                .flatMap(field -> band(field, conditions).stream())
                .limit(MOST)
                .toList();
        above = bands.stream().mapToDouble(Band::above).toArray();
        below = bands.stream().mapToDouble(Band::below).toArray();
        slots = new int[bands.size()];
    }

    boolean isEmpty() {
        return bands.isEmpty();
    }

    /** Never if a guard's field is missing or no number, since the rules must count that. */
    @SuppressWarnings({"ReferenceEquality", "ShortCircuitBoolean"}) // An equal but distinct layout only costs a search.
    boolean contain(Fields data) {
        if (data.names() != layout) {
            find(data.names());
        }
        if (!complete || !data.isAllNumbers()) {
            return false;
        }
        boolean quiet = false;
        for (int i = 0; i < slots.length; i++) {
            double value = data.numberAt(slots[i]);
            // Readings fall either way at random, so a branch for each limit would often be mispredicted.
            quiet |= value > above[i] & value < below[i];
        }
        return quiet;
    }

    private void find(List<String> names) {
        layout = names;
        complete = names.containsAll(guarded);
        for (int i = 0; i < slots.length; i++) {
            slots[i] = names.indexOf(bands.get(i).field());
        }
    }

    private static Optional<Band> band(FieldPath field, List<List<Guard>> conditions) {
        double above = Double.NEGATIVE_INFINITY;
        double below = Double.POSITIVE_INFINITY;
        for (List<Guard> condition : conditions) {
            Optional<Guard> limit = condition.stream()
                    .filter(guard -> guard.field().equals(field)
                            && guard.comparison().isOrdering()
                            && guard.constant() instanceof Double)
                    .findFirst();
            if (limit.isEmpty()) {
                return Optional.empty();
            }
            double constant = (Double) limit.get().constant();
            switch (limit.get().comparison()) {
                case GREATER, AT_LEAST -> below = Math.min(below, constant);
                default -> above = Math.max(above, constant);
            }
        }
        return Optional.of(new Band(field.head(), above, below));
    }
}
