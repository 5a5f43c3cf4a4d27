package io.meerkat.connectors.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.Secrets;
import io.meerkat.model.call.CallText;
import io.meerkat.model.definition.HttpLogin;
import io.meerkat.model.definition.SubscriptionDefinition;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the secrets in a poll's request. A server may echo them, and a rejected message must not show them. */
final class PollSecrets {
    private static final Pattern ORIGIN = Pattern.compile("^\\w+://[^/?]*");
    private static final Pattern SEPARATOR = Pattern.compile("[/?&=;,\\s]+");

    /** Masking every "json" or "temperature" would leave a rejection unreadable. */
    private static final Pattern TOO_PLAIN_FOR_A_KEY = Pattern.compile(".{0,7}|[a-z]{0,15}");

    private PollSecrets() {}

    /** Lists the longest first, so that none is left half shown by the masking of another. */
    static List<String> of(SubscriptionDefinition.Poll poll, Network network) {
        List<CallText> texts = new ArrayList<>(poll.headers().values());
        texts.add(poll.url());
        HttpLogin login = poll.login();
        if (login != null) {
            texts.add(login.username());
            Stream.ofNullable(login.password()).forEach(texts::add);
        }
        return texts.stream()
                .flatMap(text -> Stream.concat(Secrets.spellingsIn(text, network.environment()).stream(), keysIn(text)))
                .distinct()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    /** Finds words that look like keys and are written in the definition itself. */
    private static Stream<String> keysIn(CallText text) {
        String written = ORIGIN.matcher(text.render(secret -> " ")).replaceFirst("");
        return SEPARATOR
                .splitAsStream(written)
                .filter(word -> !TOO_PLAIN_FOR_A_KEY.matcher(word).matches())
                .flatMap(word -> Stream.of(word, decoded(word)));
    }

    private static String decoded(String word) {
        try {
            return URLDecoder.decode(word, UTF_8);
        } catch (IllegalArgumentException notEncoded) {
            return word;
        }
    }
}
