package io.meerkat.formats.input;

import io.meerkat.formats.Limits;
import io.meerkat.formats.NamedValues;
import io.meerkat.formats.document.Item;
import io.meerkat.formats.text.Errors;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Suggestions;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Values;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns records of plain values into draft readings, with the fields that an input maps. Messages differ, so a record
 * may lack a mapped field.
 */
final class FieldMapping {
    /**
     * A record's fields.
     *
     * @param sent as templates read them
     * @param values as events get them
     * @param aside names that the input may read, but that are not kept
     * @param time what the format itself says; see {@link DraftReading#time}
     */
    record Parts(
            Map<String, @Nullable Object> sent,
            Map<String, @Nullable Object> values,
            Set<String> aside,
            @Nullable Object time) {
        /** Lists outside the records are other records, too large to copy into each event. */
        static Parts of(Item item, Map<String, @Nullable Object> outside) {
            Map<String, @Nullable Object> own = fieldsOf(item.value());
            if (outside.isEmpty()) {
                return new Parts(own, own, Set.of(), null);
            }
            Map<String, @Nullable Object> all = new LinkedHashMap<>(own);
            outside.forEach(all::putIfAbsent);
            Set<String> lists = outside.keySet().stream()
                    .filter(name -> outside.get(name) instanceof List && !own.containsKey(name))
                    .collect(Collectors.toSet());
            return new Parts(all, all, lists, null);
        }

        Parts unpacked(EmbeddedJson embedded, long line) {
            Map<String, @Nullable Object> unpacked = embedded.unpack(sent, line);
            return new Parts(unpacked, values.equals(sent) ? unpacked : embedded.unpack(values, line), aside, time);
        }

        /** For a format in which every value is text. */
        Parts readAs(TextValues texts, long line) {
            return new Parts(sent, texts.read(sent, line), aside, time);
        }
    }

    private static final int MAX_PATHS = 200;

    private final InputDefinition input;
    private final Limits limits;
    private final ReadingAssembler assembler;
    private final EnvelopeTemplates envelope;
    private final EmbeddedJson embedded;

    /** The fields that the input names and that no record has had yet, each with the property that names it. */
    private final Map<List<FieldPath>, String> unseen = new LinkedHashMap<>();

    /** What the first records had, for suggestions. */
    private final Set<String> paths = new LinkedHashSet<>();

    private long records;
    private long untimed;

    FieldMapping(DecodeJob job, EnvelopeTemplates envelope, ReadingAssembler assembler) {
        this.input = job.input();
        this.limits = job.limits();
        this.assembler = assembler;
        this.envelope = envelope;
        this.embedded = new EmbeddedJson(limits);
        envelope.forEachPath(embedded::add);
        input.fields().forEach((name, sources) -> {
            sources.forEach(embedded::add);
            if (!input.defaults().containsKey(name)) {
                unseen.put(sources, "fields." + name);
            }
        });
        for (String name : input.valid().keySet()) {
            FieldPath path = FieldPath.parse(name);
            embedded.add(path);
            if (!input.fields().containsKey(name) && !input.set().containsKey(name)) {
                unseen.putIfAbsent(List.of(path), "valid." + name);
            }
        }
    }

    /**
     * Adds one record, unless it has no parts.
     *
     * @param list the path of the list that it is an item of, for errors
     */
    void add(Item item, String list, Supplier<@Nullable Parts> read) {
        DraftReading draft;
        try {
            Parts parts = read.get();
            if (parts == null) {
                return;
            }
            parts = embedded.hasPaths() ? parts.unpacked(embedded, item.line()) : parts;
            notice(parts.sent());
            NamedValues data = NamedValues.of(data(parts));
            limits.check(data);
            draft = envelope.draft(
                    item.line(), new Message(parts.sent(), data, parts.time()), data.names(), data.toArray());
        } catch (BadInputException e) {
            assembler.refuse(Errors.moved(item.locate(e), problem -> problem.under(list)));
            return;
        }
        records++;
        untimed += draft.time() == null && draft.arrived() == null ? 1 : 0;
        assembler.add(draft);
    }

    private Map<String, @Nullable Object> data(Parts parts) {
        if (input.fields().isEmpty() && parts.aside().isEmpty()) {
            return parts.values();
        }
        Map<String, @Nullable Object> data = new LinkedHashMap<>();
        parts.values().forEach(data::put);
        parts.aside().forEach(data::remove);
        input.fields()
                .values()
                .forEach(sources ->
                        sources.forEach(path -> data.remove(path.parts().size() == 1 ? path.head() : path.text())));
        input.fields().forEach((name, sources) -> {
            Object value = firstOf(sources, parts.values());
            if (value != null) {
                data.put(name, value);
            } else if (sources.stream().anyMatch(path -> path.isIn(parts.values()))) {
                data.putIfAbsent(name, null);
            }
        });
        return data;
    }

    private static @Nullable Object firstOf(List<FieldPath> sources, Map<String, @Nullable Object> fields) {
        for (FieldPath path : sources) {
            Object value = path.read(fields::get);
            if (value != null) {
                return value;
            }
        }
        return null;
    }

    private void notice(Map<String, @Nullable Object> visible) {
        if (unseen.isEmpty()) {
            return;
        }
        unseen.keySet().removeIf(sources -> sources.stream().anyMatch(path -> path.isIn(visible)));
        if (!unseen.isEmpty() && records < MAX_PATHS && paths.size() < MAX_PATHS) {
            paths.addAll(pathsOf(visible));
        }
    }

    /**
     * Reports the fields that no record had.
     *
     * @param wholeFile whether the records were a whole history, in which such a field with a close name is a slip
     */
    void finish(boolean wholeFile) {
        if (records > 0 && !unseen.isEmpty()) {
            reportUnseen(wholeFile);
        }
        if (!wholeFile && untimed > 0 && input.time() != null) {
            assembler.warn("records with nothing for the time "
                    + Errors.quote(input.time().text()) + " take the time of their arrival: " + untimed);
        }
    }

    private void reportUnseen(boolean wholeFile) {

        input.fields().values().stream()
                .filter(sources -> !unseen.containsKey(sources))
                .forEach(sources -> sources.forEach(path -> paths.remove(path.text())));
        boolean noneFound = unseen.keySet().containsAll(input.fields().values());
        unseen.forEach((sources, property) -> {
            FieldPath path = sources.get(0);
            String hint = paths.contains(path.text())
                    ? "; put a name that has a dot in backticks, as in `a.b`.c"
                    : hint(path, paths);
            String cause = "no record has " + Errors.quote(path.text()) + ", which the input '" + input.name()
                    + "' names in " + property;
            if (wholeFile && (noneFound || !hint.isEmpty())) {
                throw new BadInputException(cause + ". Other fields are " + Errors.list(paths) + hint);
            }
            assembler.warn(cause + hint);
        });
    }

    private static String hint(FieldPath path, Collection<String> candidates) {
        return Errors.printable(Suggestions.hint(
                path.text(),
                candidates.stream().filter(other -> !path.is(other)).toList()));
    }

    /** A value that is not an object is the field {@code value}. */
    private static Map<String, @Nullable Object> fieldsOf(@Nullable Object value) {
        return value instanceof Map ? Node.root(value).object() : Collections.singletonMap("value", value);
    }

    private static List<String> pathsOf(Map<String, @Nullable Object> object) {
        return object.entrySet().stream()
                .flatMap(field -> field.getValue() instanceof Map
                        ? pathsOf(fieldsOf(field.getValue())).stream().map(path -> field.getKey() + "." + path)
                        : Stream.of(field.getKey()))
                .limit(MAX_PATHS)
                .toList();
    }

    /** Templates may use a field's old name or its new one. */
    private final class Message implements EnvelopeTemplates.Row {
        private final Map<String, @Nullable Object> sent;
        private final Map<String, @Nullable Object> mapped;
        private final @Nullable Object time;

        Message(Map<String, @Nullable Object> sent, Map<String, @Nullable Object> mapped, @Nullable Object time) {
            this.sent = sent;
            this.mapped = mapped;
            this.time = time;
        }

        @Override
        public @Nullable Object ownTime() {
            return time;
        }

        @Override
        public @Nullable String text(FieldPath path) {
            Object value = path.read(sent::get);
            value = value != null ? value : firstOf(input.fields().getOrDefault(path.text(), List.of()), sent);
            value = value != null ? value : path.read(mapped::get);
            value = value != null ? value : input.defaults().get(path.text());
            if (value instanceof Map || value instanceof List) {
                throw new BadInputException(path.text(), "expected text or a number, found " + Values.describe(value));
            }
            String text = Values.toText(value);
            return text == null || text.isBlank() ? null : text;
        }

        /** Returns the path of an object whose members have the field, two levels down. */
        private Optional<String> keyedRecords(FieldPath path) {
            return sent.entrySet().stream()
                    .filter(field -> field.getValue() instanceof Map<?, ?> members
                            && members.values().stream()
                                    .anyMatch(member -> member instanceof Map && path.isIn(fieldsOf(member))))
                    .map(field -> field.getKey() + ".*")
                    .findFirst();
        }

        @Override
        public String lacks(FieldPath path) {
            String advice = sent.entrySet().stream()
                    .filter(field -> field.getValue() instanceof List<?> list
                            && !list.isEmpty()
                            && path.read(fieldsOf(list.get(0))::get) != null)
                    .map(field -> "; if each item of the list is an event, add "
                            + Errors.quote("records: " + field.getKey()) + " to the input")
                    .findFirst()
                    .or(() -> keyedRecords(path)
                            .map(records -> "; if each key there names a device, add "
                                    + Errors.quote("records: \"" + records + "\"") + " to the input"))
                    .orElseGet(() -> hint(path, pathsOf(sent)));
            return "the record has no value for " + Errors.quote(path.text()) + advice;
        }
    }
}
