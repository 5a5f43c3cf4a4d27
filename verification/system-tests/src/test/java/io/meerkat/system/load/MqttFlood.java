package io.meerkat.system.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttQoS;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.function.IntFunction;

/** Fills a broker with messages of QoS 1. {@code mosquitto_pub} has one topic, and would take most of a benchmark's time. */
final class MqttFlood {
    private static final int UNANSWERED = 5_000;

    /** Of a CONNACK, and of a PUBACK, in MQTT 3.1.1. */
    private static final long ANSWER_BYTES = 4;

    private MqttFlood() {}

    /** Returns once the broker has acknowledged them all. */
    static void publish(int port, IntFunction<String> topicOf, List<String> messages) throws IOException {
        var encoder = new EmbeddedChannel(MqttEncoder.INSTANCE);
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            var out = new BufferedOutputStream(socket.getOutputStream(), 1 << 16);
            write(
                    MqttMessageBuilders.connect()
                            .clientId("flood")
                            .cleanSession(true)
                            .keepAlive(60)
                            .build(),
                    encoder,
                    out);
            out.flush();
            socket.getInputStream().skipNBytes(ANSWER_BYTES);
            for (int from = 0; from < messages.size(); from += UNANSWERED) {
                int count = Math.min(UNANSWERED, messages.size() - from);
                for (int i = 0; i < count; i++) {
                    MqttMessage message = MqttMessageBuilders.publish()
                            .messageId(i + 1)
                            .qos(MqttQoS.AT_LEAST_ONCE)
                            .topicName(topicOf.apply(from + i))
                            .payload(Unpooled.wrappedBuffer(
                                    messages.get(from + i).getBytes(UTF_8)))
                            .build();
                    write(message, encoder, out);
                }
                out.flush();
                socket.getInputStream().skipNBytes(count * ANSWER_BYTES);
            }
        }
    }

    private static void write(MqttMessage message, EmbeddedChannel encoder, OutputStream out) throws IOException {
        encoder.writeOutbound(message);
        ByteBuf bytes = encoder.readOutbound();
        bytes.readBytes(out, bytes.readableBytes()).release();
    }
}
