package io.meerkat.connectors.amqp;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AlreadyClosedException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Return;
import com.rabbitmq.client.ShutdownSignalException;
import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.SendAttempt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * A channel to one exchange, which ends each attempt by the broker's confirmation of its message. One thread publishes.
 */
final class ConfirmedChannel {
    /** This bounds the memory that is held for a broker that has stopped reading. */
    private static final int MOST_UNCONFIRMED = 4_096;

    private record Unconfirmed(String messageId, SendAttempt attempt, boolean returned) {}

    private final Channel channel;
    private final NavigableMap<Long, Unconfirmed> unconfirmed = new ConcurrentSkipListMap<>();
    private volatile boolean everConfirmed;

    ConfirmedChannel(Connection connection) throws IOException {
        channel = connection.openChannel().orElseThrow(() -> new IOException("the connection has no channel left"));
        channel.confirmSelect();
        channel.addReturnListener(this::returned);
        channel.addConfirmListener(
                (number, multiple) -> confirmed(number, multiple, true),
                (number, multiple) -> confirmed(number, multiple, false));
        channel.addShutdownListener(this::closed);
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    /** Returns false if the channel closed just before, so that nothing was written and the attempt still has no result. */
    boolean publish(AmqpCaller.OutgoingMessage message, SendAttempt attempt) throws IOException {
        if (unconfirmed.size() >= MOST_UNCONFIRMED) {
            attempt.lose("has stopped taking messages");
        }
        if (!attempt.begin()) {
            return true;
        }
        long number = channel.getNextPublishSeqNo();
        unconfirmed.put(number, new Unconfirmed(message.properties().getMessageId(), attempt, false));
        try {
            channel.basicPublish(message.exchange(), message.routingKey(), true, message.properties(), message.body());
            return true;
        } catch (AlreadyClosedException e) {
            return unconfirmed.remove(number) == null;
        }
    }

    /** A message that reaches no queue is confirmed all the same, after it has come back. */
    private void returned(Return message) {
        for (Map.Entry<Long, Unconfirmed> entry : unconfirmed.entrySet()) {
            Unconfirmed sent = entry.getValue();
            if (!sent.returned()
                    && Objects.equals(sent.messageId(), message.getProperties().getMessageId())) {
                unconfirmed.put(entry.getKey(), new Unconfirmed(sent.messageId(), sent.attempt(), true));
                return;
            }
        }
    }

    private void confirmed(long number, boolean multiple, boolean taken) {
        everConfirmed = true;
        for (Unconfirmed sent : take(multiple ? 0 : number, number)) {
            if (sent.returned()) {
                sent.attempt().end(Verdict.UNAVAILABLE, "has no queue for this exchange and routing key");
            } else if (taken) {
                sent.attempt().end(Verdict.SUCCEEDED, "confirmed the message");
            } else {
                sent.attempt().end(Verdict.UNAVAILABLE, "did not take the message; a queue may be full");
            }
        }
    }

    /** The broker does not say which message made it close the channel, and those before that one may have arrived. */
    private void closed(ShutdownSignalException signal) {
        int code = signal.isHardError() ? 0 : AmqpConnection.replyCode(signal);
        List<Unconfirmed> lost = take(0, Long.MAX_VALUE);
        boolean certain = lost.size() == 1 || (code == AMQP.NOT_FOUND && !everConfirmed);
        for (Unconfirmed sent : lost) {
            if (code == 0 || !certain) {
                sent.attempt().lose("ended the " + (code == 0 ? "connection" : "channel") + " before it had confirmed");
            } else if (code == AMQP.PRECONDITION_FAILED) {
                sent.attempt().unfit("refused the message (406); it may be too large");
            } else {
                // Like a queue, an exchange may be declared by a consumer that is about to start.
                Verdict verdict = code == AMQP.NOT_FOUND ? Verdict.UNAVAILABLE : Verdict.REJECTED;
                sent.attempt().end(verdict, AmqpConnection.describe(signal));
            }
        }
    }

    private List<Unconfirmed> take(long first, long last) {
        List<Unconfirmed> taken = new ArrayList<>();
        NavigableMap<Long, Unconfirmed> range = unconfirmed.subMap(first, true, last, true);
        for (var entry = range.pollFirstEntry(); entry != null; entry = range.pollFirstEntry()) {
            taken.add(entry.getValue());
        }
        return taken;
    }
}
