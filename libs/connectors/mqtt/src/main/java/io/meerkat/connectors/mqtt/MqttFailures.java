package io.meerkat.connectors.mqtt;

import static io.meerkat.connectors.core.Causes.find;
import static io.netty.handler.codec.mqtt.MqttConnectReturnCode.CONNECTION_REFUSED_UNACCEPTABLE_PROTOCOL_VERSION;
import static io.netty.handler.codec.mqtt.MqttConnectReturnCode.CONNECTION_REFUSED_UNSUPPORTED_PROTOCOL_VERSION;

import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.ConnectorException;
import io.meerkat.connectors.core.InvalidCallException;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketClientHandshakeException;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttReasonCodes;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/**
 * Puts a connection's failures into words. Netty's messages and the broker's are never quoted, as they could hold a
 * secret.
 */
final class MqttFailures {
    static final String TOO_LARGE = "it is larger than the broker allows";
    static final String LOST = "is no longer connected";

    /**
     * This ending is not a fault: the broker sent more than could be kept, and sends the rest again on the next
     * connection.
     */
    static final String SPENT = "is being asked again for messages that it sent ahead of its window";

    /** The broker has answered, and does not let the client in. */
    static final class RefusedException extends ConnectorException {
        private static final long serialVersionUID = 1L;

        private final MqttConnectReturnCode code;

        RefusedException(MqttConnectReturnCode code) {
            super("refused the connection: " + words(code));
            this.code = code;
        }
    }

    private MqttFailures() {}

    /** Says why a connection did not open, in words that follow the broker's name. */
    static String describe(Throwable failure) {
        Optional<HttpResponse> refused =
                find(failure, WebSocketClientHandshakeException.class).map(WebSocketClientHandshakeException::response);
        if (refused.isPresent()) {
            int status = refused.get().status().code();
            return status == HttpResponseStatus.SWITCHING_PROTOCOLS.code()
                    ? "did not agree to the WebSocket sub-protocol mqtt; check the path in the URL"
                    : "answered the request for a WebSocket with the HTTP status " + status
                            + "; check the port and the path in the URL";
        }
        if (wasReached(failure)) {
            return Causes.describe(failure)
                    + ": it did not answer in MQTT; check the port, and whether it needs ssl://, ws://, wss:// or a client certificate";
        }
        // Unless Meerkat has refused the broker's certificate, the broker may have refused Meerkat's.
        boolean mayWantCertificate =
                Causes.has(failure, SSLException.class) && !Causes.has(failure, CertificateException.class);
        return Causes.describe(failure)
                + (mayWantCertificate ? "; the broker may also want another clientCert, or an alpn" : "");
    }

    /** Whether a broker that was reached may have failed only for not knowing MQTT 5. Some just hang up. */
    static boolean mayBeOlder(Throwable failure) {
        return find(failure, RefusedException.class)
                .map(e -> e.code == CONNECTION_REFUSED_UNSUPPORTED_PROTOCOL_VERSION
                        || e.code == CONNECTION_REFUSED_UNACCEPTABLE_PROTOCOL_VERSION)
                .orElseGet(() -> wasReached(failure));
    }

    /** Says why a PUBACK refuses a message. Brokers also give codes that the protocol has only for other packets. */
    static String refusal(byte code) {
        if (code == MqttReasonCodes.Disconnect.PACKET_TOO_LARGE.byteValue()) {
            return TOO_LARGE;
        }
        return Stream.of(MqttReasonCodes.PubAck.values())
                .filter(known -> known.byteValue() == code)
                .map(MqttFailures::words)
                .findFirst()
                .orElse("reason code " + Byte.toUnsignedInt(code));
    }

    /**
     * Names a reason code as the protocol does. Netty adds a prefix and a suffix to the names of those that refuse a
     * connection.
     */
    static String words(Enum<?> code) {
        return code.name()
                .replaceAll("^CONNECTION_REFUSED_|_5$", "")
                .toLowerCase(Locale.ROOT)
                .replace('_', ' ');
    }

    private static boolean wasReached(Throwable failure) {
        return Stream.of(
                        ConnectorException.class,
                        InvalidCallException.class,
                        UnknownHostException.class,
                        SSLException.class,
                        WebSocketClientHandshakeException.class,
                        ConnectException.class,
                        NoRouteToHostException.class)
                .noneMatch(type -> Causes.has(failure, type));
    }
}
