package io.meerkat.formats.input;

import io.meerkat.formats.text.Errors;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Suggestions;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.FieldPath;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Maps the names in an input to the columns of a table, and gives the fields of each row. */
final class CsvColumns {
    /** Fields by name, and the column of each. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Layout(List<String> names, int[] columns) {
        static Layout of(Map<String, Integer> fields) {
            return new Layout(
                    List.copyOf(fields.keySet()),
                    fields.values().stream().mapToInt(Integer::intValue).toArray());
        }

        Layout without(BitSet absent) {
            String[] kept = new String[columns.length];
            int[] keptColumns = new int[columns.length];
            int count = 0;
            for (int slot = 0; slot < columns.length; slot++) {
                if (!absent.get(columns[slot])) {
                    kept[count] = names.get(slot);
                    keptColumns[count++] = columns[slot];
                }
            }
            return new Layout(List.of(Arrays.copyOf(kept, count)), Arrays.copyOf(keptColumns, count));
        }
    }

    /** Bounds the cache of layouts, since each row of a wide table could have different empty cells. */
    private static final int MAX_LAYOUTS = 256;

    private final InputDefinition input;
    private final List<String> header;
    private final List<String> titles;
    private final IdentityHashMap<FieldPath, Integer> templateColumns = new IdentityHashMap<>();
    private final Map<String, Integer> byName = new HashMap<>();

    private final Layout all;

    /** The columns that give no field while they are empty. */
    private final int[] optional;

    /** The layouts by their empty columns, so that rows with the same gaps share one list of names. */
    private final Map<BitSet, Layout> layouts = new HashMap<>();

    CsvColumns(InputDefinition input, EnvelopeTemplates envelope, List<String> header, Consumer<String> warn) {
        this.input = input;
        this.header = header;
        this.titles = titles(header);
        Map<String, Integer> renamed = new LinkedHashMap<>();
        input.fields()
                .forEach((name, paths) -> renamed.put(name, column(firstPresent(paths), "fields." + name, Map.of())));
        envelope.fields().forEach((path, property) -> column(nameOf(path), property, renamed));
        input.valid().keySet().stream()
                .filter(name -> !renamed.containsKey(name) && !input.set().containsKey(name))
                .forEach(name -> column(nameOf(FieldPath.parse(name)), "valid." + name, Map.of()));
        all = Layout.of(fields(renamed, warn));
        // The column after a trailing delimiter is no field, whatever an empty cell means.
        optional = IntStream.range(0, header.size())
                .filter(i -> !CellParser.emptyIsNull(input) || (header.get(i).isEmpty() && !byName.containsValue(i)))
                .toArray();
    }

    /** Names each column that has no name by its position. */
    static List<String> titles(List<String> header) {
        return IntStream.range(0, header.size())
                .mapToObj(i -> header.get(i).isEmpty() ? "column" + (i + 1) : header.get(i))
                .toList();
    }

    /** The names that the input expects a header to have. */
    static Set<String> wanted(InputDefinition input, EnvelopeTemplates envelope) {
        Set<String> names = new LinkedHashSet<>();
        Stream.concat(
                        envelope.fields().keySet().stream().map(CsvColumns::nameOf),
                        input.valid().keySet().stream()
                                .filter(name -> !input.set().containsKey(name)))
                .filter(name -> !input.fields().containsKey(name))
                .forEach(names::add);
        input.fields().values().forEach(paths -> paths.forEach(path -> names.add(nameOf(path))));
        return names;
    }

    /** Whether the input has a path that is no column, but starts at one and so leads into its cells. */
    static boolean readsIntoCells(Set<String> wanted, List<String> titles) {
        Set<String> keys = titles.stream().map(CsvHeader::normalise).collect(Collectors.toSet());
        return wanted.stream()
                .anyMatch(name -> !keys.contains(CsvHeader.normalise(name))
                        && !titles.contains(name)
                        && titles.contains(FieldPath.parse(name).head()));
    }

    private String firstPresent(List<FieldPath> paths) {
        Set<String> keys = titles.stream().map(CsvHeader::normalise).collect(Collectors.toSet());
        return paths.stream()
                .map(CsvColumns::nameOf)
                .filter(name -> keys.contains(CsvHeader.normalise(name)))
                .findFirst()
                .orElse(nameOf(paths.get(0)));
    }

    private static String nameOf(FieldPath path) {
        return path.parts().size() == 1 ? path.head() : path.text();
    }

    String title(int column) {
        return titles.get(column);
    }

    /** The column that a template's placeholder reads. */
    int of(FieldPath path) {
        Integer known = templateColumns.get(path);
        return known != null ? known : templateColumns.computeIfAbsent(path, unused -> byName.get(nameOf(path)));
    }

    /** The fields of a row, which lacks those whose cells are empty. */
    Layout layout(String[] cells) {
        BitSet empty = null;
        for (int column : optional) {
            if (cells[column].isEmpty()) {
                empty = empty == null ? new BitSet() : empty;
                empty.set(column);
            }
        }
        if (empty == null) {
            return all;
        }
        if (layouts.size() > MAX_LAYOUTS) {
            layouts.clear();
        }
        return layouts.computeIfAbsent(empty, all::without);
    }

    private int column(String name, String property, Map<String, Integer> renamed) {
        List<Integer> matches = matching(name::equals);
        if (matches.isEmpty() && renamed.containsKey(name)) {
            matches = List.of(renamed.get(name));
        }
        if (matches.isEmpty()) {
            String key = CsvHeader.normalise(name);
            matches = matching(title -> CsvHeader.normalise(title).equals(key));
        }
        String needed = Errors.quote(name) + ", which the input '" + input.name() + "' names in " + property;
        if (matches.isEmpty()) {
            throw new BadInputException("there is no column " + needed + ". The columns are " + Errors.list(titles)
                    + Errors.printable(Suggestions.hint(name, titles)));
        }
        if (matches.size() > 1) {
            throw new BadInputException(
                    "columns " + (matches.get(0) + 1) + " and " + (matches.get(1) + 1) + " are both called " + needed);
        }
        byName.put(name, matches.get(0));
        return matches.get(0);
    }

    private List<Integer> matching(Predicate<String> test) {
        return IntStream.range(0, titles.size())
                .filter(i -> test.test(titles.get(i)))
                .boxed()
                .toList();
    }

    /** A column that the input mentions is spelled the input's way, so that rules need not know the header's. */
    private Map<String, Integer> fields(Map<String, Integer> renamed, Consumer<String> warn) {
        Map<Integer, String> spellings = new HashMap<>();
        byName.forEach((name, column) ->
                spellings.merge(column, name, (one, other) -> input.valid().containsKey(one) ? one : other));
        Map<String, Integer> fields = new LinkedHashMap<>();
        Map<String, Integer> uses = new HashMap<>();
        for (int i = 0; i < header.size(); i++) {
            int column = i;
            if (renamed.containsValue(column)) {
                renamed.entrySet().stream()
                        .filter(field -> field.getValue() == column)
                        .forEach(field -> fields.put(field.getKey(), column));
                continue;
            }
            String name = spellings.getOrDefault(column, titles.get(column));
            String free = name;
            while (fields.containsKey(free) || renamed.containsKey(free)) {
                free = name + "_" + uses.merge(name, 2, (count, unused) -> count + 1);
            }
            if (uses.getOrDefault(name, 0) == 2) {
                warn.accept("the name " + Errors.quote(name) + " is taken, so column " + (column + 1) + " is the field "
                        + Errors.quote(free));
            }
            fields.put(free, column);
        }
        return fields;
    }
}
