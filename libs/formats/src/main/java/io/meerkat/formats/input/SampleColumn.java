package io.meerkat.formats.input;

import io.meerkat.model.value.Values;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One column of a sample, or one field of its records at any depth.
 *
 * @param path as an input names it
 * @param values one for each record, and null where that has none
 */
record SampleColumn(String path, List<@Nullable Object> values) {
    private static final Pattern CAMEL_CASE = Pattern.compile("(?<=\\p{Ll})(?=\\p{Lu})");
    private static final Pattern NOT_A_WORD = Pattern.compile("[^\\p{L}\\d]+");

    /** The words of a title in lower case and without accents, so that {@code deviceInfo.devEui} is "device info dev eui". */
    static String words(String title) {
        String bare = Normalizer.normalize(title, Normalizer.Form.NFKD).replaceAll("\\p{M}", "");
        return NOT_A_WORD
                .matcher(CAMEL_CASE.matcher(bare).replaceAll(" "))
                .replaceAll(" ")
                .strip()
                .toLowerCase(Locale.ROOT);
    }

    /** Whether the pattern is found in the words of its path. */
    boolean isNamed(Pattern name) {
        return name.matcher(words(path)).find();
    }

    String placeholder() {
        return path.matches("(?s)[\\p{L}\\d_`(@$].*") ? "{" + path + "}" : "{`" + path + "`}";
    }

    List<@Nullable String> texts() {
        return values.stream().<@Nullable String>map(Values::toText).toList();
    }

    Stream<Object> present() {
        return values.stream().filter(Objects::nonNull);
    }

    long distinct() {
        return present().distinct().count();
    }

    boolean isNumeric() {
        return present().filter(Number.class::isInstance).count() * 2
                > present().count();
    }

    /** Whether most of its first cells have this form. */
    boolean looksLike(Pattern cell) {
        List<String> first = present().limit(20).map(Values::display).toList();
        return first.stream().filter(cell.asMatchPredicate()).count() * 2 > first.size();
    }
}
