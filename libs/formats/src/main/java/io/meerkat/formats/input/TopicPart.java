package io.meerkat.formats.input;

import static java.util.Objects.requireNonNullElse;

import io.meerkat.model.event.FieldPath;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A template's {@code {topic}}, {@code {topic[1]}}, {@code {topic[-1]}} or {@code {topic[1:]}}. Levels count from 0, or
 * back from the end, and a range leaves out its end.
 *
 * @param to 0 for the end of the topic
 */
record TopicPart(String text, int from, int to) {
    /** Where a record keeps its topic when the data itself has none, as in a broker's export. */
    static final FieldPath FIELD = FieldPath.parse("topic");

    private static final Pattern SYNTAX = Pattern.compile("topic(?:\\[(-?\\d{1,4})]|\\[(-?\\d{1,4})?:(-?\\d{1,4})?])?");

    /** Null if the placeholder names something else. */
    static @Nullable TopicPart parse(String placeholder) {
        if (!placeholder.startsWith("topic")) {
            return null;
        }
        Matcher syntax = SYNTAX.matcher(placeholder);
        if (!syntax.matches()) {
            return null;
        }
        if (syntax.group(1) != null) {
            int level = Integer.parseInt(syntax.group(1));
            return new TopicPart(placeholder, level, level + 1);
        }
        return new TopicPart(
                placeholder,
                Integer.parseInt(requireNonNullElse(syntax.group(2), "0")),
                Integer.parseInt(requireNonNullElse(syntax.group(3), "0")));
    }

    /** Null if the topic has nothing there. Routing keys and Kafka's topics have dots where MQTT has slashes. */
    @Nullable
    String of(String topic) {
        String separator = topic.contains("/") ? "/" : ".";
        List<String> levels = List.of(topic.split(separator.equals("/") ? "/" : "\\.", -1));
        int start = from < 0 ? levels.size() + from : from;
        int end = to <= 0 ? levels.size() + to : Math.min(to, levels.size());
        String part = start < 0 || start >= end ? "" : String.join(separator, levels.subList(start, end));
        return part.isBlank() ? null : part;
    }
}
