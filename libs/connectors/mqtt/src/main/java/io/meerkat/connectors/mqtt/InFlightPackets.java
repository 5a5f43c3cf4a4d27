package io.meerkat.connectors.mqtt;

import io.netty.channel.Channel;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageIdVariableHeader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/**
 * Sends the packets that the broker answers, in order, and no more at once than it allows. Only the connection's thread
 * uses it.
 */
final class InFlightPackets {
    static final int MOST_IDENTIFIERS = 65_535;

    private record Request(IntFunction<MqttMessage> packet, CompletableFuture<MqttMessage> answer) {}

    private final Channel channel;
    private final int window;
    private final Queue<Request> waiting = new ArrayDeque<>();
    private final Map<Integer, Request> sent = new HashMap<>();
    private int lastIdentifier;

    InFlightPackets(Channel channel, int window) {
        this.channel = channel;
        this.window = window;
    }

    /** {@code packet} is given its identifier. The answer fails if the connection ends first. */
    CompletableFuture<MqttMessage> send(IntFunction<MqttMessage> packet) {
        var request = new Request(packet, new CompletableFuture<>());
        waiting.add(request);
        sendWaiting();
        return request.answer();
    }

    void onAnswer(MqttMessage answer) {
        Request request = sent.remove(((MqttMessageIdVariableHeader) answer.variableHeader()).messageId());
        if (request != null) {
            request.answer().complete(answer);
            sendWaiting();
        }
    }

    void failAll() {
        var failure = new IOException("the connection has ended");
        waiting.addAll(sent.values());
        sent.clear();
        while (!waiting.isEmpty()) {
            waiting.remove().answer().completeExceptionally(failure);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
    private void sendWaiting() {
        while (!waiting.isEmpty() && sent.size() < window) {
            do {
                lastIdentifier = lastIdentifier % MOST_IDENTIFIERS + 1;
            } while (sent.containsKey(lastIdentifier));
            Request request = waiting.remove();
            sent.put(lastIdentifier, request);
            channel.writeAndFlush(request.packet().apply(lastIdentifier), channel.voidPromise());
        }
    }
}
