package io.meerkat.connectors.mqtt;

import io.netty.channel.Channel;
import io.netty.handler.codec.mqtt.MqttMessage;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Sends acknowledgements, and learns which of them the broker has read. MQTT has no answer to an acknowledgement, but a
 * broker reads in order, so its answer to a ping confirms all that went before. Only the connection's thread uses it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class PubAcks {
    private static final int PINGS_A_WINDOW = 5;

    private final Channel channel;
    private final Inbox inbox;
    private final int pingEvery;

    /** Holds, for each unanswered ping, how many acknowledgements had been sent before it. */
    private final Queue<Long> pings = new ArrayDeque<>();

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

    void ping() {
        pings.add(sent);
        channel.writeAndFlush(MqttMessage.PINGREQ);
    }

    void onPingAnswered() {
        Long before = pings.poll();
        confirmed = before == null ? confirmed : before;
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
