package io.meerkat.connectors.outlets;

import io.meerkat.connectors.amqp.AmqpProtocol;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.Caller;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.Placeholders;
import io.meerkat.connectors.core.ProtocolCaller;
import io.meerkat.connectors.http.HttpCaller;
import io.meerkat.connectors.jdbc.JdbcProtocol;
import io.meerkat.connectors.kafka.KafkaProtocol;
import io.meerkat.connectors.mqtt.MqttProtocol;
import io.meerkat.model.definition.AmqpCall;
import io.meerkat.model.definition.Call;
import io.meerkat.model.definition.HttpCall;
import io.meerkat.model.definition.JdbcCall;
import io.meerkat.model.definition.KafkaCall;
import io.meerkat.model.definition.MqttCall;
import io.meerkat.model.event.CompositeEvent;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** One service's clients. None has a thread before its first call, or a connection once it has been idle. */
public final class Outlets implements Caller, AutoCloseable {
    /** Longer than a sink's usual pauses, so that one which is failing keeps its client. */
    private static final Duration IDLE = Duration.ofMinutes(1);

    private final Network network;
    private final HttpCaller http;
    private final ProtocolCaller<MqttCall, ?> mqtt;
    private final ProtocolCaller<AmqpCall, ?> amqp;
    private final ProtocolCaller<KafkaCall, ?> kafka;
    private final ProtocolCaller<JdbcCall, ?> jdbc;

    /** {@code dataDir} is the process's data folder. */
    public Outlets(Path dataDir) {
        this(Network.SYSTEM, dataDir.resolve("sinks"), IDLE);
    }

    /** {@code folder} is the only one in which a sink can have an H2 file. */
    public Outlets(Network network, Path folder, Duration idle) {
        this.network = network;
        this.http = new HttpCaller(network);
        this.mqtt = new ProtocolCaller<>(new MqttProtocol(network), idle);
        this.amqp = new ProtocolCaller<>(new AmqpProtocol(network), idle);
        this.kafka = new ProtocolCaller<>(new KafkaProtocol(network), idle);
        this.jdbc = new ProtocolCaller<>(new JdbcProtocol(network, folder), idle);
    }

    @Override
    public CompletableFuture<CallResult> call(Call call, CompositeEvent composite, String idempotencyKey) {
        var values = new Placeholders(composite, network);
        if (call instanceof MqttCall message) {
            return mqtt.call(message, values, idempotencyKey);
        } else if (call instanceof AmqpCall message) {
            return amqp.call(message, values, idempotencyKey);
        } else if (call instanceof KafkaCall record) {
            return kafka.call(record, values, idempotencyKey);
        } else if (call instanceof JdbcCall row) {
            return jdbc.call(row, values, idempotencyKey);
        }
        return http.call((HttpCall) call, composite, idempotencyKey);
    }

    @Override
    public void close() {
        http.close();
        mqtt.close();
        amqp.close();
        kafka.close();
        jdbc.close();
    }
}
