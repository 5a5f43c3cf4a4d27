package io.meerkat.formats.document;

import io.meerkat.formats.Limits;
import io.meerkat.formats.text.Text;
import io.meerkat.model.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads JSON, JSON Lines or YAML, whichever it is given. Errors carry a line and a column. */
public final class Documents {
    private static final Pattern YAML_SEPARATOR = Pattern.compile("^---", Pattern.MULTILINE);

    private Documents() {}

    /** Each document as plain values. There are none in text that is empty or only comments. */
    public static List<@Nullable Object> parse(byte[] bytes) {
        return parse(bytes, Limits.DEFAULT);
    }

    public static List<@Nullable Object> parse(byte[] bytes, Limits limits) {
        List<@Nullable Object> values = new ArrayList<>();
        try (Text text = Text.of(bytes, limits)) {
            read(text, limits, LineIndex.ofListItems()).forEach(document -> values.add(document.value()));
        }
        return values;
    }

    /** Each document, or each of its items if it is a list. */
    public static List<Item> items(Text text, Limits limits, LineIndex lineIndex) {
        return read(text, limits, lineIndex).stream()
                .flatMap(document -> lineIndex.items(document, document.value()).stream())
                .toList();
    }

    /** What starts as JSON is held to JSON: YAML would read much damaged JSON without complaint, as something else. */
    public static boolean isJson(Text text) {
        return JsonReader.recognises(text)
                && !(text.head().contains("---")
                        && YAML_SEPARATOR.matcher(text.head()).find());
    }

    private static List<Item> read(Text text, Limits limits, LineIndex lineIndex) {
        if (text.isSheet()) {
            throw new BadInputException("this is a spreadsheet, which only an input reads; expected JSON or YAML");
        }
        if (!isJson(text)) {
            int most = limits.memoryBytes() == Long.MAX_VALUE ? Integer.MAX_VALUE : limits.longestText();
            String yaml = text.rest(most);
            if (yaml.length() > most) {
                throw limits.tooMuchMemory("it is not JSON, and YAML may have " + most + " characters");
            }
            return YamlReader.read(yaml, limits, lineIndex);
        }
        List<Item> documents = new ArrayList<>();
        JsonReader.documents(text, JsonReader.Dialect.TYPED, limits, lineIndex, documents::add);
        return documents;
    }
}
