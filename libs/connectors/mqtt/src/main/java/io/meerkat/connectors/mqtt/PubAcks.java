package io.meerkat.connectors.mqtt;

import io.netty.channel.Channel;
import io.netty.handler.codec.mqtt.MqttMessage;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * Sends acknowledgements, and learns which of them the broker has read. MQTT has no answer to an acknowledgement, but a
 * broker reads in order, so its answer to a ping confirms all that went before. Only the connection's thread uses it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class PubAcks {
    private static final int PINGS_A_WINDOW = 5;

    /** @param sentBefore how many acknowledgements went before it */
    private record Ping(long sentBefore, CompletableFuture<Boolean> answer) {}

    private final Channel channel;
    private final Inbox inbox;
    private final int pingEvery;

    private final Queue<Ping> pings = new ArrayDeque<>();

    private long sent;
    private long confirmed;

    PubAcks(Channel channel, Inbox inbox, int window) {
        this.channel = channel;
        this.inbox = inbox;
        this.pingEvery = Math.max(1, window / PINGS_A_WINDOW);
    }

    void send(MqttMessage acknowledgement) {
        channel.writeAndFlush(acknowledgement);
        sent++;
        if (sent % pingEvery == 0 || inbox.isSpentAfter(sent)) {
            ping();
        }
    }

    /** The result completes once the broker has read all that was sent before, and fails if the connection ends first. */
    CompletableFuture<Boolean> ping() {
        var ping = new Ping(sent, new CompletableFuture<>());
        pings.add(ping);
        channel.writeAndFlush(MqttMessage.PINGREQ);
        return ping.answer();
    }

    void failAll() {
        pings.forEach(ping -> ping.answer().completeExceptionally(new IOException("the connection has ended")));
    }

    void onPingAnswered() {
        Ping ping = pings.poll();
        if (ping != null) {
            confirmed = ping.sentBefore();
            ping.answer().complete(true);
        }
        inbox.confirm(confirmed);
        // An overloaded Mosquitto can drop an answer. Each later answer then confirms too little, so ping again.
        if (confirmed < sent && inbox.awaitsConfirmation()) {
            ping();
        }
    }

    /** Whether the connection has nothing more to give, and loses no acknowledgement by ending. */
    boolean isSpent() {
        return inbox.isSpentAfter(confirmed);
    }
}
