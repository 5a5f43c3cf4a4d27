package io.meerkat.connectors.amqp;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.ShutdownSignalException;
import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.ConnectorException;
import io.meerkat.connectors.core.Feed;
import io.meerkat.connectors.core.FeedContext;
import io.meerkat.connectors.core.IncomingMessage;
import io.meerkat.connectors.core.Ownership;
import io.meerkat.connectors.core.ReconnectingClient;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.SubscriptionDefinition;
import io.meerkat.model.event.Reading;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Consumes one queue. On a queue that Meerkat declared the consumer is exclusive, so a receiver that takes over cannot
 * overtake one that still has messages.
 */
public final class AmqpFeed extends ReconnectingClient implements Feed {
    private static final Logger LOG = LoggerFactory.getLogger(AmqpFeed.class);

    /** This is RabbitMQ's default limit. */
    private static final int MAX_MESSAGE_BYTES = 16 << 20;

    private static final long MAX_WAITING_BYTES = 16 << 20;

    /** A broker's default may be a quorum queue, which ignores exclusive consumers and drops what it has often redelivered. */
    private static final Map<String, Object> OWN_QUEUE =
            Map.of("x-queue-type", "classic", "x-expires", Duration.ofDays(7).toMillis());

    private final SubscriptionDefinition.Amqp source;
    private final FeedContext context;
    private final String queue;
    private final List<Long> unreadable = new ArrayList<>();
    private long lastReadable;
    private int prefetch = WINDOW;
    private @Nullable AmqpConnection connection;
    private @Nullable QueueConsumer consumer;

    public AmqpFeed(SubscriptionDefinition.Amqp source, FeedContext context) {
        super(AmqpConnection.nameOf(source.broker()), context.host());
        this.source = source;
        this.context = context;
        this.queue = Objects.requireNonNullElse(source.queue(), context.name());
    }

    /** Holds the deliveries of one channel until they are polled. The library's thread fills it. */
    private final class QueueConsumer {
        final Channel channel;
        final Queue<Delivery> waiting = new ConcurrentLinkedQueue<>();
        final AtomicLong bytes = new AtomicLong();
        volatile boolean overflowed;
        volatile boolean cancelled;

        QueueConsumer(Channel channel) {
            this.channel = channel;
        }

        /** A prefetch counts messages, not bytes. What finds no room goes back to the queue with the connection. */
        void take(Delivery delivery) {
            overflowed |= bytes.get() > MAX_WAITING_BYTES;
            if (!overflowed) {
                bytes.addAndGet(delivery.getBody().length);
                waiting.add(delivery);
            }
            context.wake().run();
        }

        void cancel() {
            cancelled = true;
            context.wake().run();
        }
    }

    @Override
    public long step(Ownership ownership) {
        if (ownership == Ownership.CUT_OFF && consumer != null) {
            return fail(
                    new ConnectorException("is left to the other receivers while this one is cut off from the log"));
        }
        return keepConnected(() -> ownership == Ownership.SURE);
    }

    @Override
    protected void connect() throws IOException {
        connection = new AmqpConnection(source.broker(), context.network(), context.name(), MAX_MESSAGE_BYTES + 1);
        Channel channel = connection.connection().createChannel();
        channel.addShutdownListener(signal -> context.wake().run());
        if (source.queue() == null) {
            channel.queueDeclare(queue, true, false, false, OWN_QUEUE);
        }
        for (String key : source.routingKeys()) {
            channel.queueBind(queue, source.exchange(), key);
        }
        for (SubscriptionDefinition old :
                source.queue() == null ? context.earlierSources() : List.<SubscriptionDefinition>of()) {
            // The input may have been changed while it was not connected.
            if (old instanceof SubscriptionDefinition.Amqp amqp && sharesQueueWith(amqp)) {
                unbind(channel, amqp, source);
            }
        }
        channel.basicQos(prefetch);
        var next = new QueueConsumer(channel);
        channel.basicConsume(
                queue,
                false,
                "",
                false,
                source.queue() == null,
                Map.of(),
                (tag, delivery) -> next.take(delivery),
                tag -> next.cancel());
        consumer = next;
    }

    @Override
    protected long maintain() throws IOException {
        QueueConsumer current = Objects.requireNonNull(consumer);
        ShutdownSignalException ending = current.channel.getCloseReason();
        if (ending != null) {
            throw ending;
        } else if (current.cancelled) {
            throw new ConnectorException("no longer has the queue '" + queue + "'");
        } else if (current.overflowed && current.waiting.isEmpty()) {
            prefetch = Math.max(1, prefetch / 8);
            throw new ConnectorException(
                    "sent messages too large to hold many of, and will be asked for fewer at a time");
        }
        return current.waiting.isEmpty() ? Long.MAX_VALUE : 0;
    }

    @Override
    protected String describe(Throwable failure) {
        if (Causes.find(failure, IllegalStateException.class)
                .filter(e -> String.valueOf(e.getMessage()).contains("too large"))
                .isPresent()) {
            return "has a message of over " + (MAX_MESSAGE_BYTES >> 20) + " MiB in '" + queue + "'; take it out";
        }
        boolean maybeHeld = source.queue() == null && AmqpConnection.replyCode(failure) == AMQP.ACCESS_REFUSED;
        return AmqpConnection.describe(failure) + (maybeHeld ? ", or another receiver still has the queue" : "");
    }

    @Override
    public Optional<IncomingMessage> poll() {
        QueueConsumer current = consumer;
        Delivery delivery = current == null ? null : current.waiting.poll();
        if (current == null || delivery == null) {
            return Optional.empty();
        }
        current.bytes.addAndGet(-delivery.getBody().length);
        return Optional.of(new AmqpMessage(delivery, delivery.getEnvelope().getRoutingKey()));
    }

    /** An unreadable message is rejected, so that it goes to the queue's dead-letter exchange if there is one. */
    @Override
    public void commit() {
        Channel channel = Objects.requireNonNull(consumer).channel;
        try {
            for (long tag : unreadable) {
                channel.basicReject(tag, false);
            }
            if (lastReadable > 0) {
                channel.basicAck(lastReadable, true);
            }
        } catch (IOException | RuntimeException e) {
            fail(e);
        }
        unreadable.clear();
        lastReadable = 0;
    }

    @Override
    public boolean isConnected() {
        return consumer != null && consumer.channel.isOpen() && !consumer.cancelled;
    }

    @Override
    public void close() {
        Optional.ofNullable(connection).ifPresent(AmqpConnection::close);
        connection = null;
        consumer = null;
    }

    @Override
    public void unsubscribe(@Nullable SubscriptionDefinition next) {
        SubscriptionDefinition.Amqp successor =
                next instanceof SubscriptionDefinition.Amqp amqp && sharesQueueWith(amqp) ? amqp : null;
        try {
            if (consumer != null && successor == null && source.queue() == null) {
                consumer.channel.queueDelete(queue);
            } else if (consumer != null && successor != null) {
                unbind(consumer.channel, source, successor);
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn("The queue '{}' is left as it is, since its broker {}", queue, describe(e));
        }
        close();
    }

    private void unbind(Channel channel, SubscriptionDefinition.Amqp old, SubscriptionDefinition.Amqp next)
            throws IOException {
        for (String key : old.routingKeys()) {
            if (!Objects.equals(next.exchange(), old.exchange())
                    || !next.routingKeys().contains(key)) {
                channel.queueUnbind(queue, old.exchange(), key);
            }
        }
    }

    private boolean sharesQueueWith(SubscriptionDefinition.Amqp successor) {
        return successor.broker().address().equals(source.broker().address())
                && successor.broker().virtualHost().equals(source.broker().virtualHost())
                && Objects.equals(successor.queue(), source.queue());
    }

    private final class AmqpMessage extends IncomingMessage {
        private final Envelope envelope;
        private final String id;

        AmqpMessage(Delivery delivery, String routingKey) {
            super(
                    routingKey.isEmpty() ? queue : routingKey,
                    delivery.getBody(),
                    delivery.getProperties().getContentType(),
                    routingKey);
            this.envelope = delivery.getEnvelope();
            this.id = Objects.requireNonNullElse(delivery.getProperties().getMessageId(), "");
        }

        /** With neither id nor time, a redelivery looks just like the next equal reading, which must not be lost. */
        @Override
        public OptionalLong mark(boolean timed) {
            return id.isEmpty() && !timed
                    ? OptionalLong.empty()
                    : OptionalLong.of(new Digest()
                            .add(id)
                            .add(envelope.getRoutingKey())
                            .add(body)
                            .toLong());
        }

        @Override
        public boolean mayBeRedelivery() {
            return envelope.isRedeliver();
        }

        @Override
        public Optional<Reading> admit(Reading reading, int index) {
            return id.isEmpty() ? Optional.of(reading) : withId(reading, id, index);
        }

        @Override
        public void settle(boolean readable) {
            if (readable) {
                lastReadable = envelope.getDeliveryTag();
            } else {
                unreadable.add(envelope.getDeliveryTag());
            }
        }
    }
}
