package io.meerkat.connectors.amqp;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;

/**
 * Keeps an input's {@link QueuePosition} at its broker, as the only message of a queue, since AMQP 0-9-1 tracks no
 * offsets. Any receiver finds it there. It travels just ahead of the acknowledgements, on their channel, so a lost
 * connection or a crash takes both or neither.
 */
final class PositionStore {
    private static final Map<String, Object> NEWEST_ONLY =
            Map.of("x-queue-type", "classic", "x-max-length", 1, "x-overflow", "drop-head");

    private static final int PERSISTENT = 2;
    private static final int CONFIRM_MILLIS = 10_000;

    private final String name;
    private final String queue;

    /** {@code input} is the input's name at the server, and {@code queue} what it reads. */
    PositionStore(String input, String queue) {
        this.name = input + ".position";
        this.queue = queue;
    }

    String name() {
        return name;
    }

    /**
     * Returns the stored position, or nothing if there was none, in which case {@code first} is stored. It writes in
     * either case, so that a refusal closes this channel and not the consumer's.
     */
    Optional<QueuePosition> open(Connection connection, QueuePosition first) throws IOException {
        try (Channel channel = connection.createChannel()) {
            channel.queueDeclare(name, true, false, false, NEWEST_ONLY);
            GetResponse message = channel.basicGet(name, false);
            Optional<QueuePosition> stored = Optional.empty();
            if (message != null) {
                channel.basicReject(message.getEnvelope().getDeliveryTag(), true);
                stored = read(Objects.requireNonNullElse(message.getProps().getHeaders(), Map.of()));
            }
            channel.confirmSelect();
            save(channel, stored.orElse(first));
            channel.waitForConfirmsOrDie(CONFIRM_MILLIS);
            return stored;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        } catch (TimeoutException | ShutdownSignalException e) {
            throw new IOException(e);
        }
    }

    /** Does not wait for the broker. */
    void save(Channel channel, QueuePosition position) throws IOException {
        var properties = new AMQP.BasicProperties.Builder()
                .deliveryMode(PERSISTENT)
                .headers(Map.of(
                        "queue", queue,
                        "sequence", position.sequence(),
                        "offset", position.offset(),
                        "mark", position.mark(),
                        "caught-up-at", position.caughtUpAt()));
        channel.basicPublish("", name, properties.build(), new byte[0]);
    }

    /** A position in the queue that the input read before it was changed is of no use. */
    private Optional<QueuePosition> read(Map<String, Object> headers) {
        return queue.equals(String.valueOf(headers.get("queue")))
                        && headers.get("sequence") instanceof Long sequence
                        && headers.get("offset") instanceof Long offset
                        && headers.get("mark") instanceof Long mark
                        && headers.get("caught-up-at") instanceof Long caughtUpAt
                ? Optional.of(new QueuePosition(sequence, offset, mark, caughtUpAt))
                : Optional.empty();
    }
}
