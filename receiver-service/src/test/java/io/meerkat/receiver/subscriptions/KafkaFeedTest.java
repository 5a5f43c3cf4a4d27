package io.meerkat.receiver.subscriptions;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.testing.SelfSigned;
import io.meerkat.connectors.testing.SilentAddress;
import io.meerkat.connectors.testing.kafka.KafkaBroker;
import io.meerkat.model.event.Event;
import io.meerkat.model.value.Json;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaFeedTest extends BrokerContract {
    private static KafkaBroker kafka;
    private static SelfSigned identity;
    private static int securePort;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        identity = SelfSigned.of("dns:*.farm.test", folder);
        kafka = new KafkaBroker(folder.resolve("data"));
        securePort = kafka.addSecureListener("hub_1.farm.test", identity, "barn", "s3cr3t");
        kafka.start();
    }

    @AfterAll
    static void stop() {
        kafka.close();
    }

    private static String kafka(String properties) {
        return "{kafka: {url: 'kafka://%s', %s}}".formatted(kafka.address(), properties);
    }

    @Override
    String from(String topic) {
        kafka.createTopic(topic, 2);
        return kafka("topic: " + topic);
    }

    @Override
    void publish(String topic, List<String> payloads) {
        kafka.publish(topic, "sensor", "none", payloads);
    }

    @Override
    void stopServer() {
        kafka.stop();
    }

    @Override
    void startServer() {
        kafka.start();
    }

    @Override
    String clientThread() {
        return "kafka-coordinator-heartbeat-thread";
    }

    @Test
    void aNewGroupStartsWhenTheInputWasWrittenUnlessItAsksForHistoryInAnyCodec() {
        kafka.createTopic(topic, 1);
        List<String> codecs = List.of("gzip", "snappy", "lz4", "zstd");
        codecs.forEach(
                codec -> kafka.publish(topic, null, codec, numbered(codecs.indexOf(codec), codecs.indexOf(codec))));
        long published = System.currentTimeMillis();
        Rig.until(() -> System.currentTimeMillis() > published);

        rig.define("from: " + kafka("topic: " + topic));
        publish(topic, numbered(4, 4));
        rig.connect();
        assertThat(rig.upTo(4)).containsExactly(4);
        rig.define("from: " + kafka("topic: " + topic + ", group: history, start: earliest"));
        rig.connect();
        publish(topic, numbered(5, 5));

        assertThat(rig.upTo(5)).containsExactly(4, 0, 1, 2, 3, 4, 5);
        assertThat(rig.decided).map(Event::id).endsWith(topic + "-0@4", topic + "-0@5");
    }

    @Test
    void aTopicIsAwaitedAndItsFirstMessageCounts() {
        rig.define("from: " + kafka("topic: " + topic));
        rig.takeUp();
        assertThat(rig.awaitProblem()).endsWith("has no topic '" + topic + "'");

        publish(topic, numbered(1, 1));

        assertThat(rig.upTo(1)).containsExactly(1);
    }

    @Test
    void aTopicThatWasAddedBetweenTwoHoldersIsRead() {
        rig.define("from: " + from(topic));
        rig.connect();
        kafka.createTopic(topic + "b", 1);
        rig.leave();

        rig.define("from: " + kafka("topic: [%1$s, %1$sb]".formatted(topic)));
        rig.connect();
        publish(topic + "b", numbered(1, 1));

        assertThat(rig.upTo(1)).containsExactly(1);
    }

    /** Kafka's client looks names up itself, so the module's tests have a hosts file. */
    @Test
    void itLogsInOverTlsAtAHostWithAnUnderscoreWhoseFirstAddressIsDead() throws Exception {
        rig.resolver = InetAddress::getAllByName;
        rig.environment.put("MEERKAT_SECRET_KAFKA", "s3cr3t-of-another");
        String from = "from: {kafka: {url: 'kafkas://%s:" + securePort
                + "', username: barn, password: '{secret.KAFKA}', topic: " + topic + ", %s}}";
        String ca = "ca: " + Json.write(identity.certificate());
        kafka.createTopic(topic, 1);
        for (String untrusted : List.of(from.formatted("hub.farm.test", ""), from.formatted("localhost", ca))) {
            rig.define(untrusted);
            rig.takeUp();
            assertThat(rig.awaitProblem()).contains("TLS handshake failed");
        }
        rig.define(from.formatted("hub.farm.test", ca));
        rig.takeUp();
        assertThat(rig.awaitProblem()).endsWith("refused the username or password");

        var silent = new SilentAddress(securePort);
        try (silent) {
            rig.define(from.formatted("hub_1.farm.test", ca));
            rig.environment.put("MEERKAT_SECRET_KAFKA", "s3cr3t");
            rig.connect();
            publish(topic, numbered(1, 1));

            assertThat(rig.upTo(1)).containsExactly(1);
        }
    }

    @Test
    void itLogsInByScram() throws Exception {
        try (Admin admin = kafka.admin()) {
            var credential = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4_096);
            admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion("shed", credential, "s3cr3t")))
                    .all()
                    .get();
        }
        rig.environment.put("MEERKAT_SECRET_KAFKA", "s3cr3t");
        kafka.createTopic(topic, 1);
        rig.define("from: {kafka: {url: 'kafkas://hub.farm.test:%d', topic: %s, ca: %s, %s}}"
                .formatted(
                        securePort,
                        topic,
                        Json.write(identity.certificate()),
                        "username: shed, password: '{secret.KAFKA}', mechanism: scram-sha-512"));
        rig.connect();
        publish(topic, numbered(1, 1));

        assertThat(rig.upTo(1)).containsExactly(1);
    }
}
