package io.meerkat.receiver.subscriptions;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.ShutdownSignalException;
import io.meerkat.connectors.amqp.AmqpConnection;
import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.Network;
import io.meerkat.formats.input.Payload;
import io.meerkat.host.Host;
import io.meerkat.messages.BatchOrigin;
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
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Consumes one queue. A queue of Meerkat's own has an exclusive consumer, so a successor cannot overtake a holder. */
final class AmqpFeed extends ReconnectingFeed {
    private static final Logger LOG = LoggerFactory.getLogger(AmqpFeed.class);

    /** RabbitMQ's own limit, unless it is told otherwise. */
    private static final int MAX_MESSAGE_BYTES = 16 << 20;

    private static final long MAX_WAITING_BYTES = 16 << 20;

    /** A broker's default may be a quorum queue, which ignores exclusive consumers and drops what it has often redelivered. */
    private static final Map<String, Object> OWN_QUEUE =
            Map.of("x-queue-type", "classic", "x-expires", Duration.ofDays(7).toMillis());

    private final SubscriptionDefinition.Amqp source;
    private final List<SubscriptionDefinition> earlier;
    private final String name;
    private final String queue;
    private final Network network;
    private final Runnable wake;
    private final List<Long> unreadable = new ArrayList<>();
    private long lastReadable;
    private int prefetch = WINDOW;
    private @Nullable AmqpConnection connection;
    private @Nullable Consumer consumer;

    AmqpFeed(
            SubscriptionDefinition.Amqp source,
            List<SubscriptionDefinition> earlier,
            String name,
            Network network,
            Host host,
            Runnable wake) {
        super("the AMQP broker " + source.broker().address(), host);
        this.source = source;
        this.name = name;
        this.queue = Objects.requireNonNullElse(source.queue(), name);
        this.network = network;
        this.wake = wake;
        this.earlier = earlier;
    }

    /** What one channel has been given. The client's thread fills it. */
    private final class Consumer {
        final Channel channel;
        final Queue<Delivery> waiting = new ConcurrentLinkedQueue<>();
        final AtomicLong bytes = new AtomicLong();
        volatile boolean overflowed;
        volatile boolean cancelled;

        Consumer(Channel channel) {
            this.channel = channel;
        }

        /** A prefetch counts messages, not bytes. What finds no room goes back to the queue with the connection. */
        void take(Delivery delivery) {
            overflowed |= bytes.get() > MAX_WAITING_BYTES;
            if (!overflowed) {
                bytes.addAndGet(delivery.getBody().length);
                waiting.add(delivery);
            }
            wake.run();
        }

        void cancel() {
            cancelled = true;
            wake.run();
        }
    }

    @Override
    void dial() throws IOException {
        connection = new AmqpConnection(source.broker(), network, name, MAX_MESSAGE_BYTES + 1);
        Channel channel = connection.connection().createChannel();
        channel.addShutdownListener(signal -> wake.run());
        if (source.queue() == null) {
            channel.queueDeclare(queue, true, false, false, OWN_QUEUE);
        }
        for (String key : source.routingKeys()) {
            channel.queueBind(queue, source.exchange(), key);
        }
        for (SubscriptionDefinition old : source.queue() == null ? earlier : List.<SubscriptionDefinition>of()) {
            // The input may have been changed while it was not connected.
            if (old instanceof SubscriptionDefinition.Amqp amqp && sharesQueueWith(amqp)) {
                unbind(channel, amqp, source);
            }
        }
        channel.basicQos(prefetch);
        var next = new Consumer(channel);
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
    long attend(Ownership standing) throws IOException {
        Consumer current = Objects.requireNonNull(consumer);
        ShutdownSignalException ending = current.channel.getCloseReason();
        if (ending != null) {
            throw ending;
        } else if (current.cancelled) {
            throw new Refusal("no longer has the queue '" + queue + "'");
        } else if (standing == Ownership.CUT_OFF) {
            throw new Refusal("is left to the other receivers while this one is cut off from the log");
        } else if (current.overflowed && current.waiting.isEmpty()) {
            prefetch = Math.max(1, prefetch / 8);
            throw new Refusal("sent messages too large to hold many of, and will be asked for fewer at a time");
        }
        return current.waiting.isEmpty() ? Long.MAX_VALUE : 0;
    }

    @Override
    String describe(Throwable failure) {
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
        Consumer current = consumer;
        Delivery delivery = current == null ? null : current.waiting.poll();
        if (current == null || delivery == null) {
            return Optional.empty();
        }
        current.bytes.addAndGet(-delivery.getBody().length);
        return Optional.of(new Message(delivery));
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
    public void retire(@Nullable SubscriptionDefinition next) {
        SubscriptionDefinition.Amqp heir =
                next instanceof SubscriptionDefinition.Amqp amqp && sharesQueueWith(amqp) ? amqp : null;
        try {
            if (consumer != null && heir == null && source.queue() == null) {
                consumer.channel.queueDelete(queue);
            } else if (consumer != null && heir != null) {
                unbind(consumer.channel, source, heir);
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

    private boolean sharesQueueWith(SubscriptionDefinition.Amqp heir) {
        return heir.broker().address().equals(source.broker().address())
                && heir.broker().virtualHost().equals(source.broker().virtualHost())
                && Objects.equals(heir.queue(), source.queue());
    }

    private final class Message implements IncomingMessage {
        private final Delivery delivery;
        private final String key;
        private final String id;

        Message(Delivery delivery) {
            this.delivery = delivery;
            this.key = delivery.getEnvelope().getRoutingKey();
            this.id = Objects.requireNonNullElse(delivery.getProperties().getMessageId(), "");
        }

        @Override
        public String origin() {
            return key.isEmpty() ? queue : key;
        }

        @Override
        public Payload payload(long received) {
            return new Payload(delivery.getBody(), delivery.getProperties().getContentType(), key, received);
        }

        /** With neither id nor time, a redelivery looks just like the next equal reading, which must not be lost. */
        @Override
        public long mark(boolean timed) {
            return id.isEmpty() && !timed
                    ? BatchOrigin.UNMARKED
                    : IncomingMessage.markOf(new Digest().add(id).add(key).add(delivery.getBody()));
        }

        @Override
        public boolean isAgain() {
            return delivery.getEnvelope().isRedeliver();
        }

        @Override
        public Optional<Reading> admit(Reading reading, int index) {
            return id.isEmpty() ? Optional.of(reading) : IncomingMessage.named(reading, id, index);
        }

        @Override
        public void settle(boolean readable) {
            if (readable) {
                lastReadable = delivery.getEnvelope().getDeliveryTag();
            } else {
                unreadable.add(delivery.getEnvelope().getDeliveryTag());
            }
        }
    }
}
