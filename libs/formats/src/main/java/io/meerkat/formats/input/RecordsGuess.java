package io.meerkat.formats.input;

import io.meerkat.formats.text.Errors;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the list in a document whose items are the events, if the document is not itself one event. */
final class RecordsGuess {
    /** A radio message lists those that heard it, each with a time and a name. */
    private static final Pattern RECEIVERS =
            Pattern.compile("\\b(?:rx|gateways?|gws|hotspots|base ?stations|duplicates)\\b");

    private record Items(String path, List<Map<?, ?>> items) {
        boolean has(Predicate<String> title) {
            return hasKey(items.get(0), title);
        }

        boolean isTimed() {
            return has(TimeGuess::isTimeTitle)
                    || items.get(0).values().stream()
                            .anyMatch(value ->
                                    value instanceof String text && text.matches("\\d{4}-\\d\\d-\\d\\d.\\d\\d:.*"));
        }
    }

    private RecordsGuess() {}

    /** @param documents the first few of the file */
    static Choice of(List<Map<String, @Nullable Object>> documents, boolean isXml) {
        Map<String, @Nullable Object> document = documents.get(0);
        boolean timed = !isXml && hasKey(document, TimeGuess::isTimeTitle);
        List<Items> lists = lists(document, "")
                .filter(list ->
                        !RECEIVERS.matcher(SampleColumn.words(list.path())).find())
                .filter(list -> !timed || list.isTimed() || list.has(SourceGuess::isSourceTitle))
                .sorted(Comparator.comparing(Items::isTimed)
                        .thenComparingInt(list -> list.items().size())
                        .reversed())
                .toList();
        if (lists.isEmpty()) {
            return isXml ? Choice.NONE : keyed(List.copyOf(documents), "").orElse(Choice.NONE);
        }
        Items best = lists.get(0);
        List<String> rivals = lists.stream()
                .skip(1)
                .filter(list -> list.isTimed() == best.isTimed() && !best.path().startsWith(list.path() + "."))
                .map(Items::path)
                .toList();
        List<String> doubts = new ArrayList<>();
        if (!rivals.isEmpty()) {
            doubts.add("the events are taken from the list " + Errors.quote(best.path()) + ", which leaves out "
                    + Errors.list(rivals));
        }
        if (timed
                && document.values().stream().anyMatch(Double.class::isInstance)
                && best.items().size() == 1) {
            doubts.add("each item of " + Errors.quote(best.path())
                    + " is taken as an event; remove records if the whole message is one");
        }
        return new Choice(Map.of("records", best.path()), List.of(), doubts);
    }

    /** Keys are names of devices if their objects repeat them, and may be if several objects have the same fields. */
    private static Optional<Choice> keyed(List<Map<?, ?>> objects, String prefix) {
        Map<String, List<Map<?, ?>>> members = new LinkedHashMap<>();
        objects.forEach(object -> object.forEach((key, value) -> {
            if (value instanceof Map<?, ?> member && !member.isEmpty()) {
                members.computeIfAbsent(String.valueOf(key), unused -> new ArrayList<>())
                        .add(member);
            }
        }));
        Map<String, Object> settings = Map.of("records", prefix + "*");
        if (!members.isEmpty()
                && members.entrySet().stream()
                        .allMatch(member -> member.getValue().get(0).containsValue(member.getKey()))) {
            return Optional.of(Choice.certain(settings));
        }
        if (hasKey(objects.get(0), SourceGuess::isSourceTitle)) {
            return Optional.empty();
        }
        if (members.size() > 1
                && members.values().stream()
                                .map(alike -> alike.get(0).keySet())
                                .distinct()
                                .count()
                        == 1) {
            return Optional.of(
                    new Choice(
                            settings,
                            List.of(),
                            List.of(
                                    "the keys " + Errors.list(members.keySet())
                                            + " are taken as devices; if they are parts of one device, remove records and name the source")));
        }
        return members.size() == 1
                ? members.entrySet().stream()
                        .findFirst()
                        .flatMap(member -> keyed(member.getValue(), prefix + member.getKey() + "."))
                : Optional.empty();
    }

    private static boolean hasKey(Map<?, ?> object, Predicate<String> title) {
        return object.keySet().stream().map(String::valueOf).anyMatch(title);
    }

    private static Stream<Items> lists(Map<?, ?> object, String prefix) {
        return object.entrySet().stream().flatMap(field -> {
            String path = prefix + field.getKey();
            if (field.getValue() instanceof List<?> list && !list.isEmpty() && list.get(0) instanceof Map<?, ?> first) {
                List<Map<?, ?>> items = list.stream()
                        .filter(Map.class::isInstance)
                        .<Map<?, ?>>map(item -> (Map<?, ?>) item)
                        .toList();
                return Stream.concat(
                        lists(first, path + ".").filter(Items::isTimed), Stream.of(new Items(path, items)));
            }
            return field.getValue() instanceof Map<?, ?> inner ? lists(inner, path + ".") : Stream.empty();
        });
    }
}
