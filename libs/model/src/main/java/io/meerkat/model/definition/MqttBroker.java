package io.meerkat.model.definition;

import io.meerkat.model.BadInputException;
import io.meerkat.model.call.CallText;
import io.meerkat.model.call.Urls;
import io.meerkat.model.value.Node;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where an MQTT broker is, and how to log in. These properties are the same in every kind of definition.
 *
 * @param authorities the certificates that vouch for the broker; if empty, those that Java trusts
 * @param webSocketPath the path and query to ask for; null for MQTT without WebSockets
 * @param alpn the protocol to name in the TLS handshake, if any
 */
public record MqttBroker(
        String host,
        int port,
        boolean tls,
        @Nullable CallText username,
        @Nullable CallText password,
        List<Certificate> authorities,
        @Nullable CallText webSocketPath,
        @Nullable ClientCertificate clientCertificate,
        @Nullable String alpn) {
    private static final Pattern URL = Pattern.compile("(?is)(tcp|mqtts?|ssl|wss?)://([^/?#{]+)([/?].*)?");
    private static final Pattern AWS_IOT = Pattern.compile("(?i).+\\.iot\\..+\\.amazonaws\\.com(\\.cn)?");
    private static final String FOR_TLS = "start the URL with ssl:// or wss://";
    private static final int HTTPS_PORT = 443;

    /**
     * What Meerkat proves itself with in the TLS handshake. Both parts give PEM text.
     *
     * @param chain its certificate, followed by any intermediate ones
     */
    public record ClientCertificate(CallText chain, CallText key) {}

    /** The host and port, for messages. */
    public String address() {
        return host + ":" + port;
    }

    /** Reads an {@code mqtt} object, which may have its user's {@code own} properties beside the broker's. */
    static MqttBroker read(Node node, String... own) {
        Access.allow(
                node,
                Stream.concat(Stream.of("clientCert", "clientKey", "alpn"), Stream.of(own))
                        .toArray(String[]::new));
        Matcher url = node.get("url").parse(MqttBroker::match);
        String scheme = url.group(1).toLowerCase(Locale.ROOT);
        Urls.Origin origin = node.get("url").parse(text -> Urls.origin(url.group(2)));
        boolean webSocket = scheme.startsWith("ws");
        boolean tls = List.of("ssl", "mqtts", "wss").contains(scheme);
        for (String name : List.of("clientCert", "clientKey", "alpn")) {
            if (node.get(name).isPresent() && !tls) {
                throw node.get(name).error("has no effect without TLS; " + FOR_TLS);
            }
        }
        Access access = Access.read(node, tls, FOR_TLS);
        String host = origin.host();
        int port = origin.portOr(usualPort(webSocket, tls));
        ClientCertificate certificate = clientCertificate(node);
        String alpn = node.get("alpn").ifPresent(MqttBroker::protocolName);
        if (alpn == null
                && tls
                && !webSocket
                && port == HTTPS_PORT
                && AWS_IOT.matcher(host).matches()) {
            // On this port, AWS IoT takes a connection for HTTPS unless the handshake says otherwise.
            alpn = certificate == null ? "mqtt" : "x-amzn-mqtt-ca";
        }
        return new MqttBroker(
                host,
                port,
                tls,
                access.username(),
                access.password(),
                access.authorities(),
                webSocket ? node.get("url").parse(text -> path(url.group(3))) : null,
                certificate,
                alpn);
    }

    private static Matcher match(String text) {
        Matcher url = URL.matcher(text.strip());
        if (!url.matches()) {
            Access.withoutLogin(text);
            throw new BadInputException("expected tcp://HOST:PORT, or ssl://HOST:PORT for TLS, with no placeholder;"
                    + " or ws://HOST:PORT/PATH or wss://HOST:PORT/PATH for WebSockets");
        }
        boolean webSocket = url.group(1).toLowerCase(Locale.ROOT).startsWith("ws");
        Access.withoutLogin(webSocket ? url.group(2) : text);
        if (!webSocket && url.group(3) != null && !url.group(3).equals("/")) {
            throw new BadInputException("expected tcp://HOST:PORT, or ssl://HOST:PORT for TLS, with no placeholder;"
                    + " only ws:// and wss:// take a path");
        }
        return url;
    }

    private static int usualPort(boolean webSocket, boolean tls) {
        if (webSocket) {
            return tls ? HTTPS_PORT : 80;
        }
        return tls ? 8883 : 1883;
    }

    /** Reads a path and query as those of an HTTP call are read. Most brokers listen at /mqtt, or at every path. */
    private static CallText path(@Nullable String written) {
        String origin = "http://broker";
        String path = written == null || written.startsWith("?") ? "/mqtt" + Objects.toString(written, "") : written;
        List<CallText.Piece> pieces = new ArrayList<>(Urls.parse(origin + path).pieces());
        if (pieces.stream().anyMatch(CallText.Field.class::isInstance)) {
            throw new BadInputException("the only placeholder that can stand here is {secret.NAME}");
        }
        pieces.set(
                0,
                new CallText.Literal(((CallText.Literal) pieces.get(0)).text().substring(origin.length())));
        return new CallText(List.copyOf(pieces));
    }

    private static @Nullable ClientCertificate clientCertificate(Node node) {
        Node chain = node.get("clientCert");
        Node key = node.get("clientKey");
        if (chain.isPresent() != key.isPresent()) {
            throw (chain.isPresent() ? key : chain).error("missing; give both clientCert and clientKey");
        }
        if (!chain.isPresent()) {
            return null;
        }
        if (chain.text().startsWith("{")) {
            return new ClientCertificate(Access.secret(chain), Access.secret(key));
        }
        if (chain.text().contains("PRIVATE KEY")) {
            throw chain.error("holds a private key, and a definition is stored and shown; give the key as clientKey");
        }
        chain.parse(Access::certificates);
        return new ClientCertificate(new CallText(List.of(new CallText.Literal(chain.text()))), Access.secret(key));
    }

    private static String protocolName(Node node) {
        if (!node.text().matches("[!-~]{1,255}")) {
            throw node.error("expected the name of one protocol, such as mqtt");
        }
        return node.text();
    }
}
