package io.meerkat.formats.input;

import io.meerkat.model.event.FieldPath;
import io.meerkat.model.value.Values;
import java.text.Normalizer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Guesses plain names for a sample's fields, and the marks that stand for a missing value. */
final class FieldsGuess {
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
    private static final Pattern UNIT = Pattern.compile("\\s*[(\\[].*");
    private static final List<String> BUILT_IN = List.of("source", "type", "time", "received");
    private static final Pattern NO_READING = Pattern.compile("-[-.]*|-999|-[679]999");

    private FieldsGuess() {}

    /**
     * {@code Temp (°C)} would need backticks in every expression, so it becomes {@code temp}.
     *
     * @param templates those of the source and the time, whose columns keep their names
     */
    static Map<String, String> names(List<String> titles, List<SampleColumn> columns, String templates) {
        Set<String> all = Set.copyOf(titles);
        Set<String> taken = new HashSet<>(BUILT_IN);
        taken.addAll(titles);
        Map<String, String> fields = new LinkedHashMap<>();
        for (String title : titles) {
            // An input cannot name a title that a table has twice.
            boolean repeated = all.contains(title + "_2")
                    || (title.matches(".*_\\d+") && all.contains(title.replaceFirst("_\\d+$", "")));
            if (!PLAIN_NAME.matcher(title).matches()
                    && !repeated
                    && !templates.contains("{" + title + "}")
                    && !templates.contains("{`" + title + "`}")) {
                Stream.of(UNIT.matcher(title).replaceFirst(""), title)
                        .map(FieldsGuess::plain)
                        .filter(name -> PLAIN_NAME.matcher(name).matches() && !taken.contains(name))
                        .findFirst()
                        .ifPresent(name -> {
                            taken.add(name);
                            fields.put(name, title);
                        });
            }
        }
        // A rule cannot look into JSON that was sent as a string, so its values become fields.
        for (SampleColumn column : columns) {
            FieldPath path = FieldPath.parse(column.path());
            String name = plain(String.valueOf(path.parts().get(path.parts().size() - 1)));
            if (!all.contains(path.text())
                    && all.contains(path.head())
                    && PLAIN_NAME.matcher(name).matches()
                    && taken.add(name)) {
                fields.put(name, path.text());
            }
        }
        return fields;
    }

    static List<String> missing(List<SampleColumn> columns) {
        return columns.stream()
                .filter(column -> column.present().anyMatch(Number.class::isInstance))
                .flatMap(SampleColumn::present)
                .filter(value -> !(value instanceof Double number) || number < 0)
                .map(Values::display)
                .filter(NO_READING.asMatchPredicate())
                .distinct()
                .limit(5)
                .toList();
    }

    private static String plain(String title) {
        return Normalizer.normalize(title, Normalizer.Form.NFKD)
                .replaceAll("\\p{M}", "")
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9]+", "_")
                .replaceAll("^_|_$", "");
    }
}
