package io.meerkat.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.connectors.core.Caller;
import io.meerkat.connectors.core.MessageSender;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.Placeholders;
import io.meerkat.connectors.core.QueuedCaller;
import io.meerkat.model.call.RoutingKeys;
import io.meerkat.model.definition.KafkaCall;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Sends the records of sinks, through one idempotent producer for each cluster. */
public final class KafkaCaller extends QueuedCaller<KafkaCall, KafkaCaller.OutgoingRecord> {
    private static final Map<String, ?> SETTINGS = Map.of(
            "enable.idempotence",
            true,
            "acks",
            "all",
            "linger.ms",
            0,
            "buffer.memory",
            8 << 20,
            "request.timeout.ms",
            10_000,
            // Shorter than a call's usual timeout, so that the client has time to say what is wrong.
            "max.block.ms",
            5_000);

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record OutgoingRecord(String topic, String key, byte[] value, String contentType, String idempotencyKey) {
        /**
         * Keeping this out of the caller's own class means that Kafka's client is loaded only when it is first used.
         */
        ProducerRecord<byte[], byte[]> toRecord() {
            var record = new ProducerRecord<>(topic, key.getBytes(UTF_8), value);
            record.headers()
                    .add(Caller.IDEMPOTENCY_KEY, idempotencyKey.getBytes(UTF_8))
                    .add("content-type", contentType.getBytes(UTF_8));
            return record;
        }
    }

    public KafkaCaller(Network network, Duration idleTimeout) {
        super(KafkaCall.class, network, idleTimeout);
    }

    @Override
    protected Object serverOf(KafkaCall call) {
        return call.cluster();
    }

    @Override
    protected String nameOf(KafkaCall call) {
        return KafkaClients.nameOf(call.cluster());
    }

    @Override
    protected OutgoingRecord prepare(KafkaCall call, Placeholders values, String idempotencyKey) {
        return new OutgoingRecord(
                values.name(call.topic(), "topic", RoutingKeys.LONGEST_KAFKA_BYTES),
                values.line(call.key(), "key"),
                values.body(call.payload(), "payload"),
                Placeholders.typeOf(call.payload()),
                idempotencyKey);
    }

    @Override
    protected MessageSender<OutgoingRecord> connect(KafkaCall call) throws IOException {
        return new KafkaSender(new KafkaClients(call.cluster(), network), SETTINGS);
    }

    @Override
    protected String describe(Throwable failure) {
        return KafkaClients.describe(failure);
    }
}
