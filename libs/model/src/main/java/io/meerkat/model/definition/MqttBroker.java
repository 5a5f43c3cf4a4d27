package io.meerkat.model.definition;

import io.meerkat.model.BadInputException;
import io.meerkat.model.call.CallText;
import io.meerkat.model.call.Urls;
import io.meerkat.model.value.Node;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where an MQTT broker is, and how to log in. These properties are the same in every kind of definition.
 *
 * @param authorities the certificates that vouch for the broker; if empty, those that Java trusts
 */
public record MqttBroker(
        String host,
        int port,
        boolean tls,
        @Nullable CallText username,
        @Nullable CallText password,
        List<Certificate> authorities) {

    private static final Pattern URL = Pattern.compile("(?i)(tcp|mqtt|ssl|mqtts)://([^/?#{]+)/?");
    private static final int PLAIN_PORT = 1883;
    private static final int TLS_PORT = 8883;

    /** The host and port, for messages. */
    public String address() {
        return host + ":" + port;
    }

    /** Reads an {@code mqtt} object, which may have its user's {@code own} properties beside the broker's. */
    static MqttBroker read(Node node, String... own) {
        Access.allow(node, own);
        Matcher url = node.get("url").parse(MqttBroker::url);
        Urls.Origin origin = node.get("url").parse(unused -> Urls.origin(url.group(2)));
        boolean tls = List.of("ssl", "mqtts").contains(url.group(1).toLowerCase(Locale.ROOT));
        Access access = Access.read(node, tls, "start the URL with ssl://");
        return new MqttBroker(
                origin.host(),
                origin.portOr(tls ? TLS_PORT : PLAIN_PORT),
                tls,
                access.username(),
                access.password(),
                access.authorities());
    }

    private static Matcher url(String text) {
        Matcher url = URL.matcher(Access.withoutLogin(text));
        if (!url.matches()) {
            throw new BadInputException("expected tcp://HOST:PORT, or ssl://HOST:PORT for TLS, with no placeholder");
        }
        return url;
    }
}
