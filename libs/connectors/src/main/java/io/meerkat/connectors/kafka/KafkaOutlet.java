package io.meerkat.connectors.kafka;

import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.Daemons;
import io.meerkat.connectors.core.Protocol;
import io.meerkat.connectors.core.SendAttempt;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * One producer. It goes on trying a record after the call's timeout, and only its own repeats are dropped by the cluster.
 * So the next attempt at that record waits for the same outcome, instead of adding a copy.
 */
final class KafkaOutlet implements Protocol.Outlet<KafkaProtocol.Message> {
    private final Producer<byte[], byte[]> producer;

    /** The producer blocks while it looks for a topic, which must hold up no other. */
    private final ExecutorService threads = Executors.newCachedThreadPool(new Daemons("kafka-output"));

    /** The newest attempt at each record that the producer has. */
    private final Map<String, SendAttempt> underWay = new ConcurrentHashMap<>();

    private volatile boolean broken;

    KafkaOutlet(Producer<byte[], byte[]> producer) {
        this.producer = producer;
    }

    @Override
    public boolean isOpen() {
        return !broken;
    }

    @Override
    public void send(KafkaProtocol.Message message, SendAttempt errand) {
        threads.execute(() -> produce(message, errand));
    }

    @Override
    public void close() {
        threads.execute(() -> producer.close(Duration.ZERO));
        threads.shutdown();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the same outcome.
    private void produce(KafkaProtocol.Message message, SendAttempt errand) {
        try {
            producer.partitionsFor(message.topic());
        } catch (RuntimeException e) {
            fail(errand, e);
            return;
        }
        String id = message.topic() + " " + message.idempotencyKey();
        if (errand.begin() && underWay.put(id, errand) == null) {
            try {
                producer.send(message.toRecord(), (stored, failure) -> settle(id, failure));
            } catch (RuntimeException e) {
                settle(id, e);
            }
        }
    }

    private void settle(String id, @Nullable Exception failure) {
        SendAttempt errand = underWay.remove(id);
        if (errand != null && failure == null) {
            errand.end(Verdict.SUCCEEDED, "stored the record");
        } else if (errand != null && failure != null) {
            fail(errand, failure);
        }
    }

    private void fail(SendAttempt errand, Exception failure) {
        if (failure instanceof RecordTooLargeException) {
            errand.unfit("does not take a record this large");
        } else if (failure instanceof InvalidRecordException || failure instanceof InvalidTopicException) {
            errand.unfit(KafkaClients.describe(failure));
        } else if (failure instanceof TopicAuthorizationException) {
            errand.end(Verdict.REJECTED, KafkaClients.describe(failure));
        } else if (Causes.has(failure, UnknownTopicOrPartitionException.class)) {
            errand.end(Verdict.UNAVAILABLE, "has no such topic");
        } else {
            // After some failures a producer refuses everything, and only a new one can go on.
            if (!(failure instanceof RetriableException)) {
                broken = true;
            }
            errand.lose(KafkaClients.describe(failure));
        }
    }
}
