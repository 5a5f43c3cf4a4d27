package io.meerkat.receiver.subscriptions;

import static io.meerkat.receiver.subscriptions.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a subscription promises on every kind of broker. Each test has a topic of its own. */
abstract class BrokerContract {
    private static final AtomicInteger TOPICS = new AtomicInteger();

    final String topic = "topic" + TOPICS.incrementAndGet();
    Rig rig;

    /** The input's {@code from}, for a topic that exists once this returns. */
    abstract String from(String topic) throws Exception;

    /** Returns once the broker has them. */
    abstract void publish(String topic, List<String> payloads) throws Exception;

    abstract void stopServer() throws Exception;

    abstract void startServer() throws Exception;

    /** Part of the name of the client's threads. */
    abstract String clientThread();

    static List<String> numbered(int from, int to) {
        return IntStream.rangeClosed(from, to)
                .mapToObj(n -> "{\"n\": " + n + "}")
                .toList();
    }

    @BeforeEach
    void prepare(@TempDir Path folder) {
        rig = new Rig(folder);
    }

    @AfterEach
    void noThreadOutlivesItsSubscription() {
        rig.close();
        until(() -> !Rig.hasThread(clientThread()) && !Rig.hasThread("input-in"));
    }

    @Test
    void anUnreadableMessageIsSetAsideOnceAndItsNeighboursCount() throws Exception {
        rig.define("source: '{topic}', from: " + from(topic));
        rig.connect();

        publish(topic, List.of("{\"n\": 1}", "{\"n\": 7}\n{\"n\": oops", "{\"n\": 2}"));
        until(() -> rig.status().messages() == 3);
        assertThat(rig.status().events()).isEqualTo(2);
        rig.leave();
        rig.connect();
        publish(topic, numbered(3, 3));

        assertThat(rig.upTo(3)).containsExactly(1, 2, 3);
        assertThat(rig.decided).allMatch(event -> event.source().equals(topic));
        assertThat(rig.rejections.list()).singleElement().satisfies(rejection -> {
            assertThat(rejection.origin()).startsWith(topic);
            assertThat(rejection.reason()).contains("line 2");
            assertThat(rejection.excerpt()).contains("oops");
        });
    }

    @Test
    void whatWasStoredButNotAcknowledgedCountsOnceAndEqualMessagesCountEach() throws Exception {
        rig.define("from: " + from(topic));
        rig.connect();
        rig.storing = Rig.Storing.UNCONFIRMED;
        publish(topic, List.of("{\"n\": 1}", "{\"n\": 1}"));
        until(() -> rig.failedAttempts.get() > 0);

        rig.leave();
        publish(topic, List.of("{\"n\": 1}", "{\"n\": 2}"));
        rig.storing = Rig.Storing.WORKS;
        rig.connect();

        assertThat(rig.upTo(2)).containsExactly(1, 1, 1, 2);
        until(() ->
                rig.batches.stream().mapToInt(batch -> batch.readings().size()).sum() > 4);
    }

    @Test
    void whatCannotBeStoredWaitsAtTheServerAndABacklogComesInOrderAndInBatches() throws Exception {
        rig.define("from: " + from(topic));
        rig.connect();
        rig.storing = Rig.Storing.REFUSED;
        publish(topic, numbered(1, 700));
        assertThat(rig.awaitProblem())
                .isEqualTo("its messages cannot be stored, and wait at the server: the spool is full");

        rig.leave();
        int before = rig.failedAttempts.get();
        rig.takeUp();
        until(() -> rig.failedAttempts.get() > before + 1);
        rig.storing = Rig.Storing.WORKS;

        assertThat(rig.upTo(700))
                .isEqualTo(IntStream.rangeClosed(1, 700).boxed().toList());
        assertThat(rig.batches).hasSizeLessThan(350);
    }

    @Test
    void oneThatIsSlowedAcknowledgesNothingAndIsNotDown() throws Exception {
        rig.define("from: " + from(topic));
        rig.connect();
        rig.storing = Rig.Storing.SLOWED;
        publish(topic, numbered(1, 3));
        until(() -> rig.failedAttempts.get() > 1);

        rig.awaitConnected();
        assertThat(rig.status().lastError()).isNull();
        assertThat(rig.status().messages()).isZero();

        rig.storing = Rig.Storing.WORKS;
        assertThat(rig.upTo(3)).containsExactly(1, 2, 3);
    }

    @Test
    void itNamesAServerThatIsAwayAndRecoversUnaided() throws Exception {
        rig.define("from: " + from(topic));
        rig.connect();
        publish(topic, numbered(1, 1));
        until(() -> rig.status().messages() == 1);

        stopServer();
        try {
            assertThat(rig.awaitProblem()).contains("127.0.0.1:");
        } finally {
            startServer();
        }
        rig.awaitConnected();
        publish(topic, numbered(2, 2));

        assertThat(rig.upTo(2)).containsExactly(1, 2);
        assertThat(rig.status().problem()).isNull();
    }

    @Test
    void aChangedMappingKeepsTheConnectionAndAChangedTopicMovesIt() throws Exception {
        String first = from(topic);
        String second = from(topic + "b");
        rig.define("source: old, from: " + first);
        rig.connect();

        rig.define("source: new, from: " + first);
        publish(topic, numbered(1, 1));
        rig.upTo(1);
        rig.define("source: new, from: " + second);
        rig.connect();
        publish(topic, numbered(9, 9));
        publish(topic + "b", numbered(2, 2));

        assertThat(rig.upTo(2)).containsExactly(1, 2);
        assertThat(rig.decided).allMatch(event -> event.source().equals("new"));
        until(() -> rig.status().events() == 1);
        assertThat(rig.status().messages())
                .as("the old topic's are not even sent")
                .isEqualTo(1);
    }
}
