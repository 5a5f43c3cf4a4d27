package io.meerkat.formats.input;

import io.meerkat.formats.text.Errors;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.InputDefinition.Range;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.value.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies an input's {@code missing} and {@code valid} to a row, and counts the values that were out of range. */
final class ValueValidator {
    private static final class Check {
        final FieldPath path;
        final Range range;
        long failures;

        Check(FieldPath path, Range range) {
            this.path = path;
            this.range = range;
        }

        boolean fails(@Nullable Object value) {
            double number = Values.toNumber(value);
            return value != null && !(number >= range.min() && number <= range.max());
        }
    }

    private final List<Check> checks = new ArrayList<>();

    private final List<String> missingTexts;
    private final double[] missingNumbers;

    ValueValidator(InputDefinition input) {
        missingTexts = input.missing();
        missingNumbers = new double[missingTexts.size()];
        Arrays.setAll(missingNumbers, i -> Values.toNumber(missingTexts.get(i)));
        input.valid().forEach((name, range) -> {
            List<String> renamed = input.fields().entrySet().stream()
                    .filter(field -> field.getValue().stream().anyMatch(path -> path.is(name)))
                    .map(Map.Entry::getKey)
                    .toList();
            for (String target : input.fields().containsKey(name) || renamed.isEmpty() ? List.of(name) : renamed) {
                checks.add(new Check(FieldPath.parse(target), range));
            }
        });
    }

    void apply(List<String> names, @Nullable Object[] values) {
        for (int i = 0; i < values.length && missingNumbers.length > 0; i++) {
            values[i] = isMissing(values[i]) ? null : values[i];
        }
        for (Check check : checks) {
            int whole = names.indexOf(check.path.text());
            int slot = whole >= 0 ? whole : names.indexOf(check.path.head());
            if (slot >= 0) {
                values[slot] = checked(
                        values[slot], check, whole >= 0 ? check.path.parts().size() : 1);
            }
        }
    }

    private boolean isMissing(@Nullable Object value) {
        double number = Values.toNumber(value);
        for (double sign : missingNumbers) {
            if (number == sign) {
                return true;
            }
        }
        return value instanceof String text && missingTexts.contains(text);
    }

    /** Copies what it changes, because the fields outside {@code records} are shared by all the rows. */
    private static @Nullable Object checked(@Nullable Object value, Check check, int depth) {
        if (depth == check.path.parts().size()) {
            boolean fails = check.fails(value);
            check.failures += fails ? 1 : 0;
            return fails ? null : value;
        }
        Object step = check.path.parts().get(depth);
        if (value instanceof Map<?, ?> object) {
            int end = check.path.endOfKey(object, depth);
            Map<Object, @Nullable Object> copy = new LinkedHashMap<>(object);
            Object key = check.path.key(depth, end);
            if (object.containsKey(key)) {
                copy.put(key, checked(object.get(key), check, end));
            }
            return copy;
        }
        if (value instanceof List<?> list && step instanceof Integer index && index < list.size()) {
            List<@Nullable Object> copy = new ArrayList<>(list);
            copy.set(index, checked(list.get(index), check, depth + 1));
            return copy;
        }
        return value;
    }

    long total() {
        long total = 0;
        for (Check check : checks) {
            total += check.failures;
        }
        return total;
    }

    List<String> warnings() {
        if (total() == 0) {
            return List.of();
        }
        return checks.stream()
                .filter(check -> check.failures > 0)
                .map(check -> "values of " + Errors.quote(check.path.text())
                        + " outside its valid range were set to missing: " + check.failures)
                .toList();
    }
}
