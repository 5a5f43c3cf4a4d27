package io.meerkat.formats.input;

import io.meerkat.formats.text.Errors;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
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

    static Choice of(Map<String, @Nullable Object> document, boolean isXml) {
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
            return Choice.NONE;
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
