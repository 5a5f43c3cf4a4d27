package io.meerkat.formats.definition;

import io.meerkat.formats.text.Errors;
import io.meerkat.model.definition.Comments;
import io.meerkat.model.value.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Present;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.events.DocumentEndEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ImplicitTuple;
import org.snakeyaml.engine.v2.events.MappingEndEvent;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.events.SequenceEndEvent;
import org.snakeyaml.engine.v2.events.SequenceStartEvent;
import org.snakeyaml.engine.v2.events.StreamEndEvent;
import org.snakeyaml.engine.v2.events.StreamStartEvent;

/** Writes a definition as YAML that reads back the same, with its comments, and numbers spelled as they were written. */
public final class YamlText {
    /** Text that this or an older YAML would read as something else. */
    private static final Pattern NOT_TEXT =
            Pattern.compile("(?i)|~|null|true|false|on|off|yes|no|<<|=|[-+.\\d][-+.:\\d_etz]*");

    private static final DumpSettings SETTINGS = DumpSettings.builder()
            .setSplitLines(false)
            .setIndicatorIndent(2)
            .setIndentWithIndicator(true)
            .build();

    private final List<Event> events = new ArrayList<>();

    /** The path of what each line will start with. No value takes more than one line. */
    private final List<String> paths = new ArrayList<>();

    private final Map<String, @Nullable Object> document;
    private final Map<String, String> comments;

    private YamlText(Map<String, @Nullable Object> commented) {
        this.comments = new LinkedHashMap<>(Comments.of(commented));
        this.document = Comments.with(commented, Map.of());
    }

    public static String of(Map<String, @Nullable Object> document) {
        var yaml = new YamlText(document);
        yaml.events.add(new StreamStartEvent());
        yaml.events.add(new DocumentStartEvent(false, Optional.empty(), Map.of()));
        yaml.add(yaml.document, "", false);
        yaml.events.add(new DocumentEndEvent(false));
        yaml.events.add(new StreamEndEvent());
        String text = new Present(SETTINGS).emitToString(yaml.events.iterator());
        return yaml.comments.isEmpty() ? text : yaml.withComments(text.lines().toList());
    }

    private String withComments(List<String> lines) {
        var text = new StringBuilder();
        // A very long name takes two lines. Comments could then land anywhere, so they all go to the end.
        boolean fits = lines.size() == paths.size();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            String above = fits ? comments.remove(paths.get(i)) : null;
            String beside = fits ? comments.remove(paths.get(i) + Comments.BESIDE) : null;
            if (above != null) {
                text.append(commentLines(
                        above,
                        line.substring(0, line.length() - line.stripLeading().length())));
            }
            text.append(line)
                    .append(beside == null ? "" : " #" + beside.replace('\n', ' '))
                    .append('\n');
        }
        // The comments of a row go with it. Any others that have lost their place are kept at the end.
        comments.forEach((path, comment) -> text.append(path.startsWith("rows") ? "" : commentLines(comment, "")));
        return text.toString();
    }

    private static String commentLines(String comment, String indent) {
        return indent + "#" + comment.replace("\n", "\n" + indent + "#") + "\n";
    }

    /** The first property of a list's item shares the item's line. */
    private void add(@Nullable Object value, String path, boolean isItem) {
        if (value instanceof Map<?, ?> object) {
            events.add(new MappingStartEvent(Optional.empty(), Optional.empty(), true, FlowStyle.BLOCK));
            boolean sharesLine = isItem;
            for (Map.Entry<?, ?> property : object.entrySet()) {
                String below = path.isEmpty() ? String.valueOf(property.getKey()) : path + "." + property.getKey();
                if (sharesLine) {
                    // A row's key is served first, wherever it was written.
                    moveComment(below, path, "\n");
                    moveComment(below + Comments.BESIDE, path + Comments.BESIDE, " #");
                } else {
                    paths.add(below);
                }
                sharesLine = false;
                add(property.getKey(), below, false);
                add(property.getValue(), below, false);
            }
            events.add(new MappingEndEvent());
        } else if (value instanceof List<?> list) {
            boolean flat = list.stream().noneMatch(item -> item instanceof Map || item instanceof List)
                    && comments.keySet().stream().noneMatch(commented -> commented.startsWith(path + "["));
            events.add(new SequenceStartEvent(
                    Optional.empty(), Optional.empty(), true, flat ? FlowStyle.FLOW : FlowStyle.BLOCK));
            for (int i = 0; i < list.size(); i++) {
                String below = CommentLines.pathOfItem(document, path, i, list.get(i));
                if (!flat && !(isItem && i == 0)) {
                    paths.add(below);
                }
                add(list.get(i), below, true);
            }
            events.add(new SequenceEndEvent());
        } else if (value instanceof String text) {
            // The terminal spells controls out, and only double quotes give those escapes their meaning.
            boolean quoted =
                    NOT_TEXT.matcher(text).matches() || !Errors.printable(text).equals(text);
            scalar(text, quoted ? ScalarStyle.DOUBLE_QUOTED : ScalarStyle.PLAIN);
        } else {
            scalar(Json.write(value), ScalarStyle.PLAIN);
        }
    }

    private void moveComment(String from, String to, String separator) {
        String comment = comments.remove(from);
        if (comment != null) {
            comments.merge(to, comment, (first, second) -> first + separator + second);
        }
    }

    private void scalar(String text, ScalarStyle style) {
        events.add(new ScalarEvent(Optional.empty(), Optional.empty(), new ImplicitTuple(true, true), text, style));
    }
}
