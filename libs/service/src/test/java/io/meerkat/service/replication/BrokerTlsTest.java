package io.meerkat.service.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Topic;
import io.meerkat.bus.testing.PrivateBroker;
import io.meerkat.host.testing.Waiting;
import io.meerkat.messages.Message;
import io.meerkat.replication.following.Publisher;
import io.meerkat.service.settings.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.boot.amqp.autoconfigure.RabbitAutoConfiguration;
import org.springframework.boot.amqp.autoconfigure.RabbitConnectionDetails;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** Spring's TLS settings, against a real broker whose certificate is for 127.0.0.1 and no name. */
class BrokerTlsTest {
    private static final String PASSWORD = "simulated";

    @TempDir
    static Path folder;

    private static PrivateBroker broker;
    private static int port;

    @EnableConfigurationProperties(Settings.class)
    @ImportAutoConfiguration({SslAutoConfiguration.class, RabbitAutoConfiguration.class})
    static class Connections {}

    @BeforeAll
    static void startBroker() throws Exception {
        certify("broker");
        certify("stranger");
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        broker = PrivateBroker.single("""
                listeners.ssl.1 = 127.0.0.1:%d
                ssl_options.certfile = %s
                ssl_options.keyfile = %s
                ssl_options.verify = verify_none
                """.formatted(port, folder.resolve("broker.pem"), folder.resolve("broker.key")));
        await().atMost(Waiting.PATIENCE)
                .ignoreExceptions()
                .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTrustedCertificateCarriesMessages(boolean bundle) {
        connect("127.0.0.1", "broker", bundle, bus -> {
            await().atMost(Waiting.PATIENCE)
                    .ignoreExceptions()
                    .untilAsserted(() -> new Publisher(bus).publishAndConfirm(Topic.LOG, new Message.Marker("m")));
            assertThat(bus.outage()).isEmpty();
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCertificateFromAnotherIssuerIsRefused(boolean bundle) {
        connect("127.0.0.1", "stranger", bundle, bus -> assertOutage(bus, "certification path|No trusted certificate"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCertificateForAnotherHostIsRefused(boolean bundle) {
        connect("localhost", "broker", bundle, bus -> assertOutage(bus, "matching localhost"));
    }

    /** Health shows the outage word for word. */
    private static void assertOutage(Bus bus, String reason) {
        await().atMost(Waiting.PATIENCE)
                .untilAsserted(() -> assertThat(bus.outage().orElse(""))
                        .containsPattern("its TLS certificate is refused: .*(" + reason + ")"));
    }

    private static void connect(String host, String trusted, boolean bundle, Consumer<Bus> check) {
        var settings = new HashMap<String, Object>();
        settings.put("meerkat.data-dir", folder.resolve("data").toString());
        settings.put("spring.rabbitmq.addresses", host + ":" + port);
        settings.put("spring.rabbitmq.dynamic", false);
        if (bundle) {
            settings.put("spring.rabbitmq.ssl.bundle", "broker");
            settings.put(
                    "spring.ssl.bundle.pem.broker.truststore.certificate", "file:" + folder.resolve(trusted + ".pem"));
        } else {
            settings.put("spring.rabbitmq.ssl.enabled", true);
            settings.put("spring.rabbitmq.ssl.trust-store", "file:" + folder.resolve(trusted + ".p12"));
            settings.put("spring.rabbitmq.ssl.trust-store-password", PASSWORD);
        }
        try (var context = new AnnotationConfigApplicationContext()) {
            context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", settings));
            context.register(Connections.class);
            context.refresh();
            try (Bus bus = new ReplicationConfiguration()
                    .bus(
                            context.getBean(Settings.class),
                            context.getBeanProvider(CachingConnectionFactory.class),
                            context.getBeanProvider(RabbitConnectionDetails.class))) {
                check.accept(bus);
            }
        }
    }

    /** Makes a self-signed certificate, as a key store and as PEM files. */
    private static void certify(String name) throws Exception {
        Path store = folder.resolve(name + ".p12");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", store.toString()));
        command.addAll(List.of("-genkeypair -keyalg EC -alias %s -dname CN=%s -ext san=ip:127.0.0.1 -storepass %s"
                .formatted(name, name, PASSWORD)
                .split(" ")));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        byte[] output = keytool.getInputStream().readAllBytes();
        assertThat(keytool.waitFor()).as(new String(output, UTF_8)).isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
        writePem(name + ".pem", "CERTIFICATE", keys.getCertificate(name).getEncoded());
        writePem(
                name + ".key",
                "PRIVATE KEY",
                keys.getKey(name, PASSWORD.toCharArray()).getEncoded());
    }

    private static void writePem(String file, String label, byte[] content) throws IOException {
        String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
        Files.writeString(
                folder.resolve(file), "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, text, label));
    }
}
