package io.meerkat.formats.input;

import io.meerkat.formats.Limits;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The first records of a file, as an input reads them.
 *
 * @param warnings those of the reader, or none if the file goes on past the sample
 */
record FileSample(List<Reading> readings, List<String> warnings) {
    private static final int MAX_READINGS = 20_000;
    private static final int MAX_VALUES = 200_000;
    private static final int MAX_COLUMNS = 200;

    /** Ends the reading of a file, once enough of it has been seen. */
    private static final class Full extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Full() {
            super(null, null, false, false);
        }
    }

    /** Bad rows are skipped, so that a footer does not prevent a guess. */
    static FileSample read(byte[] file, Limits limits, @Nullable InputDefinition input, int most) {
        List<Reading> readings = new ArrayList<>();
        long[] values = {0};
        try {
            InputReport report = EventFiles.readAsStated(
                    new ByteArrayInputStream(file),
                    limits,
                    input,
                    new EventFiles.Options(/* skipBadRows= */ input != null, /* needsTimes= */ false, bytes -> {}),
                    reading -> {
                        readings.add(reading);
                        values[0] += reading.data().names().size();
                        if (readings.size() >= Math.min(most, MAX_READINGS) || values[0] > MAX_VALUES) {
                            throw new Full();
                        }
                    });
            return new FileSample(readings, report.warnings());
        } catch (Full enough) {
            return new FileSample(readings, List.of());
        }
    }

    /** Without the rows of units that follow some headers, which only an input with a time passes over. */
    FileSample withoutUnits() {
        List<Reading> rest = readings.stream()
                .dropWhile(reading -> reading.time() == null
                        && reading.data().toMap().values().stream()
                                .allMatch(value ->
                                        value == null || (value instanceof String text && !TableHeader.isData(text))))
                .toList();
        return rest.isEmpty() || readings.size() - rest.size() > 3 ? this : new FileSample(rest, warnings);
    }

    /** The top-level fields that hold plain values. */
    List<String> titles() {
        return readings.stream()
                .flatMap(reading -> reading.data().names().stream()
                        .filter(name -> isPlain(reading.data().get(name))))
                .distinct()
                .toList();
    }

    List<SampleColumn> columns() {
        Map<String, List<@Nullable Object>> columns = new LinkedHashMap<>();
        for (int i = 0; i < readings.size(); i++) {
            int row = i;
            flatten(readings.get(row).data().toMap(), "", (path, value) -> {
                if (columns.size() < MAX_COLUMNS || columns.containsKey(path)) {
                    columns.computeIfAbsent(path, unused -> new ArrayList<>(Collections.nCopies(readings.size(), null)))
                            .set(row, value);
                }
            });
        }
        return columns.entrySet().stream()
                .map(column -> new SampleColumn(column.getKey(), column.getValue()))
                .toList();
    }

    private static void flatten(Map<?, ?> object, String prefix, BiConsumer<String, Object> leaf) {
        object.forEach((key, sent) -> {
            Object value = unpacked(sent);
            String name = String.valueOf(key);
            boolean nested = !prefix.isEmpty() || value instanceof Map;
            String path = prefix + (nested && name.matches(".*[.\\[\\]].*") ? "`" + name + "`" : name);
            if (value instanceof Map<?, ?> inner) {
                flatten(inner, path + ".", leaf);
            } else if (value != null && isPlain(value) && !name.isBlank() && !value.equals("")) {
                leaf.accept(path, value);
            }
        });
    }

    /** An input's paths may lead into an object that was sent as a string. */
    private static @Nullable Object unpacked(@Nullable Object value) {
        try {
            return value instanceof String text && text.startsWith("{") ? Json.parse(text) : value;
        } catch (BadInputException plainText) {
            return value;
        }
    }

    private static boolean isPlain(@Nullable Object value) {
        return !(value instanceof Map || value instanceof List);
    }
}
