package io.meerkat.standalone.cli;

import io.meerkat.model.BadInputException;
import io.meerkat.model.Suggestions;
import io.meerkat.model.definition.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The words that say what a command is about, which may be singular or plural. */
public final class Nouns {
    private Nouns() {}

    /** The known word that this one is. */
    public static String oneOf(String word, List<String> known) {
        String lower = word.toLowerCase(Locale.ROOT);
        return known.stream()
                .filter(noun -> noun.equals(lower) || noun.equals(lower + "s") || lower.equals(noun + "s"))
                .findFirst()
                .orElseThrow(() -> new BadInputException("expected one of " + String.join(", ", known) + ", found '"
                        + word + "'" + Suggestions.hint(word, known)));
    }

    public static Optional<Kind> kind(String noun) {
        return Arrays.stream(Kind.values())
                .filter(kind -> noun.equals(kind.spelling()) || noun.equals(kind.spelling() + "s"))
                .findFirst();
    }
}
