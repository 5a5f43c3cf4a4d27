package io.meerkat.receiver.subscriptions;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.testing.kafka.KafkaBroker;
import io.meerkat.model.event.Event;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaFeedTest extends BrokerContract {
    private static KafkaBroker kafka;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        kafka = new KafkaBroker(folder).start();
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
}
