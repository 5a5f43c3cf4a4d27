package io.meerkat.connectors.mqtt;

import static io.meerkat.host.testing.Waiting.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.testing.Programs;
import io.meerkat.connectors.testing.SelfSigned;
import io.meerkat.connectors.testing.mqtt.Mosquitto;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.ModelDefinition;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a real Mosquitto, with a private CA and keys that openssl makes. Every host name leads to loopback. */
class MqttTransportTest {
    @TempDir
    private static Path folder;

    private static Mosquitto mosquitto;
    private static Map<String, Integer> ports;

    private final Map<String, String> environment = new HashMap<>();
    private final Map<String, String> properties = new HashMap<>();
    private List<InetAddress> addresses = List.of(InetAddress.getLoopbackAddress());

    @BeforeAll
    static void start() throws IOException {
        Files.writeString(folder.resolve("ca.ext"), "basicConstraints=CA:true");
        Files.writeString(folder.resolve("leaf.ext"), "subjectAltName=DNS:broker.test,DNS:farm_broker.test");
        for (String name : List.of("ca", "middle", "broker", "sec1", "stranger")) {
            openssl("ecparam -genkey -name prime256v1 -out " + name + ".key");
        }
        openssl("genpkey -algorithm RSA -out pkcs8.key");
        openssl("genpkey -algorithm ED25519 -out ed25519.key");
        openssl("pkey -in pkcs8.key -traditional -out pkcs1.key");
        openssl("pkey -in pkcs8.key -aes128 -passout pass:only-a-test -out locked.key");
        openssl("req -x509 -key ca.key -subj /CN=ca -out ca.crt");
        openssl("req -x509 -key stranger.key -subj /CN=stranger -out stranger.crt");
        sign("middle", "ca", "ca.ext");
        for (String name : List.of("broker", "pkcs8", "pkcs1", "ed25519")) {
            sign(name, "ca", "leaf.ext");
        }
        sign("sec1", "middle", "leaf.ext");
        Files.writeString(folder.resolve("sec1.crt"), file("sec1.crt") + file("middle.crt"));

        mosquitto = new Mosquitto(folder);
        ports = Map.of(
                "ws",
                mosquitto.addListener("protocol websockets"),
                "ssl",
                addTlsListener("mqtt"),
                "wss",
                addTlsListener("websockets"));
        mosquitto.start();
    }

    @AfterAll
    static void stop() {
        mosquitto.close();
    }

    @ParameterizedTest
    @CsvSource({"ssl, pkcs1", "ssl, pkcs8", "ssl, sec1", "ssl, ed25519", "wss, pkcs1", "wss, sec1"})
    void aClientCertificateLetsMeerkatIn(String scheme, String key) throws IOException {
        identifyAs(key, key);

        exchange(scheme + "://broker.test:" + ports.get(scheme));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\r\n", "\\n", " "})
    void oneFileWithAnyLineBreaksCanBeBothSecrets(String lineBreak) throws IOException {
        identifyAs("pkcs1", "pkcs1");
        String both = (file("pkcs1.key") + file("pkcs1.crt")).replace("\n", lineBreak);
        environment.putAll(Map.of("MEERKAT_SECRET_CERT", both, "MEERKAT_SECRET_KEY", both));

        exchange("ssl://broker.test:" + ports.get("ssl"));
    }

    @Test
    void theCertificateMayStandInTheDefinition() throws IOException {
        identifyAs("sec1", "sec1");
        properties.put("clientCert", file("sec1.crt"));

        exchange("ssl://broker.test:" + ports.get("ssl"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pkcs8    | locked   | clientKey has a passphrase
            pkcs8    | sec1     | is not the key of the first certificate
            sec1     | stranger | is not the key of the first certificate
            stranger | stranger | client
            """)
    void aWrongKeyOrCertificateIsNamed(String certificate, String key, String problem) throws IOException {
        identifyAs(certificate, key);

        assertThat(failure("ssl://broker.test:" + ports.get("ssl")))
                .contains(problem)
                .doesNotContain("-----");
    }

    @Test
    void aBrokerThatWantsACertificateOrAnotherSchemeIsExplained() throws IOException {
        assertThat(failure("tcp://broker.test:" + ports.get("ws"))).contains("ws://");
        assertThat(failure("ws://broker.test:" + mosquitto.port())).contains("check the port");
        properties.put("ca", file("ca.crt"));
        assertThat(failure("ssl://broker.test:" + ports.get("ssl"))).containsPattern("clientCert|client certificate");
        assertThat(failure("wss://other.test:" + ports.get("wss"))).contains("TLS handshake failed");
    }

    @Test
    void aHostNameMayHaveAnUnderscore() throws IOException {
        exchange("tcp://farm_broker:" + mosquitto.port());
        exchange("ws://farm_broker:" + ports.get("ws") + "/");
        identifyAs("pkcs8", "pkcs8");
        exchange("ssl://farm_broker.test:" + ports.get("ssl"));
        exchange("wss://farm_broker.test:" + ports.get("wss"));
    }

    @Test
    void anAddressThatRefusesOrNeverAnswersIsPassedOver() throws IOException {
        var refusing = new InetSocketAddress("127.0.0.2", mosquitto.port());
        var silent = new InetSocketAddress("127.0.0.3", mosquitto.port());
        try (var bound = new Socket();
                var full = new ServerSocket();
                var first = new Socket();
                var second = new Socket()) {
            bound.bind(refusing);
            // Once its backlog is full, Linux drops further attempts without an answer.
            full.bind(silent, 1);
            first.connect(silent);
            second.connect(silent);
            addresses = List.of(refusing.getAddress(), silent.getAddress(), InetAddress.getLoopbackAddress());

            exchange("tcp://broker.test:" + mosquitto.port());
        }
    }

    @Test
    void theUpgradeHasThePathTheHostAndTheSubProtocolAndItsRefusalShowsNoSecret() throws IOException {
        List<String> asked = new CopyOnWriteArrayList<>();
        var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", request -> {
            asked.add(request.getRequestHeaders().getFirst("Host") + request.getRequestURI() + " "
                    + request.getRequestHeaders().getFirst("Sec-WebSocket-Protocol"));
            request.sendResponseHeaders(404, -1);
            request.close();
        });
        server.start();
        try {
            String host = "farm_broker:" + server.getAddress().getPort();
            environment.put("MEERKAT_SECRET_TOKEN", "horse&1");

            assertThat(failure("ws://" + host + "/my path?token={secret.TOKEN}"))
                    .contains("HTTP status 404")
                    .doesNotContain("horse");
            failure("ws://" + host);

            assertThat(asked).containsExactly(host + "/my%20path?token=horse%261 mqtt", host + "/mqtt mqtt");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void theHandshakeNamesTheHostAndTheProtocol(@TempDir Path own) throws Exception {
        SelfSigned identity = SelfSigned.of("dns:broker.test", own);
        properties.putAll(Map.of("ca", identity.certificate(), "alpn", "x-amzn-mqtt-ca"));
        try (var door = identity.server()
                        .getServerSocketFactory()
                        .createServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var client = dial("ssl://broker.test:" + door.getLocalPort());
                var socket = (SSLSocket) door.accept()) {
            socket.setHandshakeApplicationProtocolSelector((unused, offered) -> offered.get(0));
            socket.startHandshake();

            assertThat(client.isOpen()).isFalse();
            assertThat(socket.getApplicationProtocol()).isEqualTo("x-amzn-mqtt-ca");
            assertThat(((ExtendedSSLSession) socket.getSession()).getRequestedServerNames())
                    .containsExactly(new SNIHostName("broker.test"));
        }
    }

    private void identifyAs(String certificate, String key) throws IOException {
        environment.putAll(
                Map.of("MEERKAT_SECRET_CERT", file(certificate + ".crt"), "MEERKAT_SECRET_KEY", file(key + ".key")));
        properties.putAll(Map.of("ca", file("ca.crt"), "clientCert", "{secret.CERT}", "clientKey", "{secret.KEY}"));
    }

    /** Sends a message that takes several frames, and gets it back. */
    private void exchange(String url) {
        try (MqttConnection connection = dial(url)) {
            until(() -> connection.isSubscribed() || connection.ending().isPresent());
            assertThat(connection.ending()).isEmpty();
            byte[] payload = "0123456789".repeat(1_000).getBytes(UTF_8);
            assertThat(connection.publish("echo", payload, false).join()).isEmpty();
            until(connection::hasMessages);
            assertThat(connection.poll().orElseThrow().payload()).isEqualTo(payload);
        }
    }

    private String failure(String url) {
        try (MqttConnection connection = dial(url)) {
            until(() -> connection.isOpen() || connection.ending().isPresent());
            return connection.ending().orElseThrow();
        }
    }

    private MqttConnection dial(String url) {
        Map<String, String> mqtt = new HashMap<>(properties);
        mqtt.putAll(Map.of("url", url, "subscribe", "echo"));
        var model = (ModelDefinition)
                Definition.parse(Map.of("kind", "model", "name", "m", "type", "t", "features", "f", "mqtt", mqtt));
        var network = new Network(environment::get, host -> addresses.toArray(InetAddress[]::new));
        var session = new MqttSession("echo", List.of("echo"), List.of(), 0, 1, /* noEcho= */ false);
        return MqttConnection.dial(network, model.mqtt().broker(), session, () -> {});
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).until(condition);
    }

    private static int addTlsListener(String protocol) throws IOException {
        return mosquitto.addListener(
                "protocol " + protocol,
                "require_certificate true",
                "cafile " + folder.resolve("ca.crt"),
                "certfile " + folder.resolve("broker.crt"),
                "keyfile " + folder.resolve("broker.key"));
    }

    private static void sign(String name, String issuer, String extensions) {
        openssl("req -new -key %s.key -subj /CN=%s -out request".formatted(name, name));
        openssl("x509 -req -in request -CA %s.crt -CAkey %s.key -CAcreateserial -extfile %s -out %s.crt"
                .formatted(issuer, issuer, extensions, name));
    }

    private static void openssl(String arguments) {
        Programs.run(new ProcessBuilder(("openssl " + arguments).split(" ", -1)).directory(folder.toFile()));
    }

    private static String file(String name) throws IOException {
        return Files.readString(folder.resolve(name));
    }
}
