package io.meerkat.connectors.core;

import io.meerkat.model.call.CallText;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the values of {@code {secret.NAME}}. Nothing else of the environment can be read through it. */
public final class Secrets {
    private static final String PREFIX = "MEERKAT_SECRET_";
    private static final Pattern LAST_LINE_BREAK = Pattern.compile("\\r?\\n\\z");

    private Secrets() {}

    /**
     * Returns the value, escaped for its place. Throws {@link InvalidCallException}, naming {@code where}, if it has
     * none.
     */
    public static String read(CallText.Secret secret, String where, Function<String, @Nullable String> environment) {
        String variable = PREFIX + secret.name();
        String value = environment.apply(variable);
        if (value == null || value.isBlank()) {
            throw new InvalidCallException("{secret." + secret.name() + "} in the " + where
                    + " has no value; set the environment variable " + variable);
        }
        // A secret that was read from a file usually ends in a line break.
        return secret.place().escapeSecret(LAST_LINE_BREAK.matcher(value).replaceFirst(""));
    }

    /** Returns each of the text's secrets that has a value, both as it is set and as it is escaped for sending. */
    public static List<String> spellingsIn(CallText text, Function<String, @Nullable String> environment) {
        List<String> spellings = new ArrayList<>();
        for (CallText.Piece piece : text.pieces()) {
            if (piece instanceof CallText.Secret secret) {
                String value = environment.apply(PREFIX + secret.name());
                if (value != null && !value.isBlank()) {
                    spellings.add(secret.place().escapeSecret(value.strip()));
                    spellings.add(value.strip());
                }
            }
        }
        return spellings;
    }
}
