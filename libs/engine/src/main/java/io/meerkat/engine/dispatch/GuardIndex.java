package io.meerkat.engine.dispatch;

import io.meerkat.engine.rule.Guard;
import io.meerkat.engine.rule.Handler;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.FieldReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Picks the rules that an event of one type can affect, without looking at the others. It may pick too many, never too
 * few: limits count as inclusive, and a field that is unusable picks all its rules so that they count it as unknown.
 */
final class GuardIndex {
    /** One rule's guard. For an upper limit, the limit is negated so that both kinds are searched alike. */
    private record Limit(double value, int rule) {}

    private static final class OnField {
        final FieldReader reader;
        final List<Limit> lower = new ArrayList<>();
        final List<Limit> upper = new ArrayList<>();
        final Map<Object, List<Integer>> equal = new HashMap<>();
        final List<Integer> onNumbers = new ArrayList<>();
        final List<Integer> onOthers = new ArrayList<>();
        boolean hasNumbers;
        boolean hasOthers;

        /** A number strictly between these picks no rule, and most readings are ordinary. */
        double quietAbove = Double.NEGATIVE_INFINITY;

        double quietBelow = Double.POSITIVE_INFINITY;

        OnField(FieldPath path) {
            reader = new FieldReader(path);
        }
    }

    private final Handler<?>[] handlers;
    private final OnField[] fields;
    private final int unguarded;
    private final int[] strict;
    private final QuietBands quiet;

    /** The picked rules, of which the first are always the unguarded ones. */
    private final int[] picked;

    private final boolean[] isPicked;
    private int count;

    GuardIndex(Collection<Handler<?>> all, String type) {
        handlers = all.toArray(Handler<?>[]::new);
        picked = new int[handlers.length];
        isPicked = new boolean[handlers.length];
        Map<FieldPath, OnField> byField = new LinkedHashMap<>();
        List<List<Guard>> conditions = new ArrayList<>();
        for (int rule = 0; rule < handlers.length; rule++) {
            Optional<List<List<Guard>>> guards = handlers[rule].guards(type);
            if (guards.isEmpty()) {
                pick(rule);
            }
            for (List<Guard> condition : guards.orElse(List.of())) {
                conditions.add(condition);
                Guard guard = condition.get(0);
                add(byField.computeIfAbsent(guard.field(), OnField::new), guard, rule);
            }
        }
        unguarded = count;
        quiet = new QuietBands(conditions);
        strict = IntStream.range(0, handlers.length)
                .filter(rule -> handlers[rule].isStrict())
                .toArray();
        fields = byField.values().toArray(OnField[]::new);
        for (OnField field : fields) {
            field.hasNumbers = !field.onNumbers.isEmpty();
            field.hasOthers = !field.onOthers.isEmpty();
            field.lower.sort(Comparator.comparingDouble(Limit::value));
            field.upper.sort(Comparator.comparingDouble(Limit::value));
        }
    }

    /** Returns how many rules the event can affect. {@link #picked} gives them, until the next call. */
    int select(Event event, boolean awaited) {
        while (count > unguarded) {
            isPicked[picked[--count]] = false;
        }
        for (int i = 0; awaited && i < strict.length; i++) {
            pick(strict[i]);
        }
        if (!quiet.isEmpty() && quiet.contain(event.data())) {
            return count;
        }
        for (OnField field : fields) {
            if (field.hasNumbers) {
                double value = field.reader.number(event, 0);
                if (!(value > field.quietAbove && value < field.quietBelow)) {
                    selectByNumber(field, value);
                }
            }
            if (field.hasOthers) {
                Object value = field.reader.value(event, 0);
                pickAll(
                        value instanceof String || value instanceof Boolean
                                ? field.equal.getOrDefault(value, List.of())
                                : field.onOthers);
            }
        }
        return count;
    }

    /** What tells the events that pick no rule, if there can be any. */
    @Nullable
    QuietBands quietBands() {
        return unguarded > 0 || quiet.isEmpty() ? null : quiet;
    }

    Handler<?> picked(int index) {
        return handlers[picked[index]];
    }

    private void selectByNumber(OnField field, double value) {
        if (Double.isNaN(value)) {
            pickAll(field.onNumbers);
            return;
        }
        pickUpTo(field.lower, value);
        pickUpTo(field.upper, -value);
        if (!field.equal.isEmpty()) {
            pickAll(field.equal.getOrDefault(withoutNegativeZero(value), List.of()));
        }
    }

    private static void add(OnField field, Guard guard, int rule) {
        Object constant = guard.constant();
        (constant instanceof Double ? field.onNumbers : field.onOthers).add(rule);
        switch (guard.comparison()) {
            case GREATER, AT_LEAST -> {
                field.lower.add(new Limit((Double) constant, rule));
                field.quietBelow = Math.min(field.quietBelow, (Double) constant);
            }
            case LESS, AT_MOST -> {
                field.upper.add(new Limit(-(Double) constant, rule));
                field.quietAbove = Math.max(field.quietAbove, (Double) constant);
            }
            default -> {
                field.quietAbove = constant instanceof Double ? Double.POSITIVE_INFINITY : field.quietAbove;
                Object value = constant instanceof Double number ? withoutNegativeZero(number) : constant;
                field.equal.computeIfAbsent(value, unused -> new ArrayList<>()).add(rule);
            }
        }
    }

    /** As map keys, 0.0 and -0.0 would differ. */
    private static Double withoutNegativeZero(double value) {
        return value + 0.0;
    }

    private void pickUpTo(List<Limit> limits, double value) {
        for (int i = 0; i < limits.size() && limits.get(i).value() <= value; i++) {
            pick(limits.get(i).rule());
        }
    }

    private void pickAll(List<Integer> rules) {
        for (int i = 0; i < rules.size(); i++) {
            pick(rules.get(i));
        }
    }

    private void pick(int rule) {
        if (!isPicked[rule]) {
            isPicked[rule] = true;
            picked[count++] = rule;
        }
    }
}
