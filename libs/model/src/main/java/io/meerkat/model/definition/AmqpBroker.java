package io.meerkat.model.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.model.BadInputException;
import io.meerkat.model.call.Urls;
import io.meerkat.model.value.Node;
import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a broker of AMQP 0-9-1 is, and how to log in. These properties are the same in every kind of definition. */
public record AmqpBroker(String host, int port, String virtualHost, Access access) {
    private static final Pattern URL =
            Pattern.compile("(?i)(amqp(s)?://([^/?#{]+))(?:/((?:[^/?#{%\\p{Cntrl}]|%[0-9a-f]{2}){0,80})|//)?");
    private static final int PLAIN_PORT = 5672;
    private static final int TLS_PORT = 5671;

    /** The host and port, for messages. */
    public String address() {
        return host + ":" + port;
    }

    /** Reads an {@code amqp} object, which may have its user's {@code own} properties beside the broker's. */
    static AmqpBroker read(Node node, String... own) {
        Access.allow(node, own);
        Matcher url = node.get("url").parse(AmqpBroker::url);
        Urls.Origin origin = node.get("url").parse(unused -> Urls.origin(url.group(3)));
        boolean tls = url.group(2) != null;
        return new AmqpBroker(
                origin.host(),
                origin.portOr(tls ? TLS_PORT : PLAIN_PORT),
                virtualHost(url.group(4)),
                Access.read(node, tls, "start the URL with amqps://"));
    }

    private static Matcher url(String text) {
        Matcher url = URL.matcher(Access.withoutLogin(text));
        if (!url.matches()) {
            throw new BadInputException("expected amqp://HOST:PORT, or amqps://HOST:PORT for TLS, and then "
                    + "/VIRTUAL-HOST if it is not the default one, with no placeholder or query");
        }
        return url;
    }

    /** By the specification, a lone slash names the virtual host with an empty name. People mean the default one. */
    private static String virtualHost(@Nullable String path) {
        return path == null || path.isEmpty() ? "/" : URLDecoder.decode(path.replace("+", "%2B"), UTF_8);
    }
}
