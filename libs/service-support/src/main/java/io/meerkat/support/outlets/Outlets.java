package io.meerkat.support.outlets;

import io.meerkat.model.definition.AmqpCall;
import io.meerkat.model.definition.Call;
import io.meerkat.model.definition.HttpCall;
import io.meerkat.model.definition.JdbcCall;
import io.meerkat.model.definition.KafkaCall;
import io.meerkat.model.definition.MqttCall;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.support.amqp.AmqpProtocol;
import io.meerkat.support.http.HttpCaller;
import io.meerkat.support.jdbc.JdbcProtocol;
import io.meerkat.support.kafka.KafkaProtocol;
import io.meerkat.support.mqtt.MqttProtocol;
import io.meerkat.support.outbound.CallResult;
import io.meerkat.support.outbound.Caller;
import io.meerkat.support.outbound.Filling;
import io.meerkat.support.outbound.Lanes;
import io.meerkat.support.outbound.Network;
import io.meerkat.support.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** One service's clients. None has a thread before its first call, or a connection once it has been idle. */
public final class Outlets implements Caller, AutoCloseable {
    /** Longer than a sink's usual pauses, so that one which is failing keeps its client. */
    private static final Duration IDLE = Duration.ofMinutes(1);

    private final Network network;
    private final HttpCaller http;
    private final Lanes<MqttCall, ?> mqtt;
    private final Lanes<AmqpCall, ?> amqp;
    private final Lanes<KafkaCall, ?> kafka;
    private final Lanes<JdbcCall, ?> jdbc;

    public Outlets(Settings settings) {
        this(Network.SYSTEM, settings.dataDir().resolve("sinks"), IDLE);
    }

    /** {@code folder} is the only one in which a sink can have an H2 file. */
    public Outlets(Network network, Path folder, Duration idle) {
        this.network = network;
        this.http = new HttpCaller(network);
        this.mqtt = new Lanes<>(new MqttProtocol(network), idle);
        this.amqp = new Lanes<>(new AmqpProtocol(network), idle);
        this.kafka = new Lanes<>(new KafkaProtocol(network), idle);
        this.jdbc = new Lanes<>(new JdbcProtocol(network, folder), idle);
    }

    @Override
    public CompletableFuture<CallResult> call(Call call, CompositeEvent composite, String idempotencyKey) {
        var values = new Filling(composite, network);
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
