package io.meerkat.connectors.amqp;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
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
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Consumes one queue or stream. On a queue that Meerkat declared the consumer is exclusive, so a receiver that takes over cannot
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

    private static final String STREAM_OFFSET = "x-stream-offset";

    /** A stream that has sent nothing for this long no longer has the message at which it was to resume. */
    private static final long RESUME_MILLIS = 5_000;

    /**
     * After a batch, the next waits this long for a quarter of the prefetch. A batch costs a flush however few messages it
     * has, so a steady trickle would otherwise cost several times as much for each message as a flood.
     */
    private static final long GATHER_MILLIS = 20;

    private final SubscriptionDefinition.Amqp source;
    private final FeedContext context;
    private final String queue;
    private final List<Long> unreadable = new ArrayList<>();
    private final PositionStore store;

    /** Covers every message that has been polled. */
    private QueuePosition position;

    /** Whether the broker keeps the position, which its user's rights may forbid. */
    private boolean stored;

    private boolean connectedBefore;
    private int uncommitted;
    private boolean moved;
    private long lastReadable;
    private long gatherUntil = host.elapsed();
    private int prefetch = WINDOW;
    private @Nullable AmqpConnection connection;
    private @Nullable QueueConsumer consumer;

    public AmqpFeed(SubscriptionDefinition.Amqp source, FeedContext context) {
        super(AmqpConnection.nameOf(source.broker()), context.host());
        this.source = source;
        this.context = context;
        this.queue = Objects.requireNonNullElse(source.queue(), context.name());
        this.store = new PositionStore(context.name(), queue);
        this.position = QueuePosition.start(host);
    }

    /** Holds the deliveries of one channel until they are polled. The library's thread fills it. */
    private final class QueueConsumer {
        final Channel channel;
        final Queue<Delivery> waiting = new ConcurrentLinkedQueue<>();
        final AtomicLong bytes = new AtomicLong();
        final AtomicInteger count = new AtomicInteger();
        final int enough = prefetch / 4;
        volatile boolean overflowed;
        volatile boolean cancelled;

        /** Null unless the broker took it as the place at which to start, which only a stream does. */
        final @Nullable Object start;

        final long startedAt = host.elapsed();

        /** Whether a stream has yet to show that it still has the last message that was read. */
        boolean resuming;

        /** Whether the position may be out of date, as a consumer that is not exclusive can start before the last has ended. */
        boolean overlapping;

        /** Whether all its messages so far were redeliveries, and so have the numbers that they had before. */
        boolean onlyRedeliveries = true;

        QueueConsumer(Channel channel, @Nullable Object start) {
            this.channel = channel;
            this.start = start;
            this.resuming = start instanceof Long;
            this.overlapping = start == null && source.queue() != null;
        }

        @Nullable
        Delivery next() {
            Delivery delivery = waiting.poll();
            if (delivery != null) {
                bytes.addAndGet(-delivery.getBody().length);
                count.decrementAndGet();
            }
            return delivery;
        }

        /** A message that was moved from a stream to a queue may have kept the header. */
        long offsetOf(Delivery delivery) {
            Map<String, Object> headers = delivery.getProperties().getHeaders();
            return start != null && headers != null && headers.get(STREAM_OFFSET) instanceof Number offset
                    ? offset.longValue()
                    : QueuePosition.NO_OFFSET;
        }

        /** A prefetch counts messages, not bytes. What finds no room goes back to the queue with the connection. */
        void take(Delivery delivery) {
            overflowed |= bytes.get() > MAX_WAITING_BYTES;
            if (!overflowed) {
                bytes.addAndGet(delivery.getBody().length);
                waiting.add(delivery);
            }
            // After the first, the worker comes back by itself once it has gathered for long enough.
            int held = overflowed ? enough : count.incrementAndGet();
            if (held == 1 || held >= enough) {
                context.wake().run();
            }
        }

        /** For how many more milliseconds the messages are left to gather. */
        long gathering() {
            return uncommitted > 0 || count.get() >= enough ? 0 : Math.max(0, gatherUntil - host.elapsed());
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
        if (source.queue() == null) {
            // The position is final only once this consumer has shut out the last.
            QueueConsumer exclusive = consume(channel, null);
            loadPosition(channel.getConnection());
            consumer = exclusive;
        } else {
            boolean resumes = loadPosition(channel.getConnection());
            consumer = consumeQueueOrStream(channel, resumes ? position.resumption() : "next");
        }
        connectedBefore = true;
    }

    /** Returns whether the input has read this queue before. */
    private boolean loadPosition(Connection open) throws IOException {
        QueuePosition fresh = QueuePosition.start(host);
        position = connectedBefore ? position.withSequence(fresh.sequence()) : fresh;
        try {
            Optional<QueuePosition> found = store.open(open, position);
            // A broker that crashes can lose the newest position, which this receiver may still know.
            found.ifPresent(theirs ->
                    position = position.offset() > theirs.offset() ? position.withSequence(theirs.sequence()) : theirs);
            stored = true;
            return connectedBefore || found.isPresent();
        } catch (IOException e) {
            if (!open.isOpen() || AmqpConnection.replyCode(e) == 0) {
                throw e;
            }
            if (stored || !connectedBefore) {
                LOG.warn("{}", about(withoutPosition()));
            }
            stored = false;
            return connectedBefore;
        }
    }

    private String withoutPosition() {
        return "does not let the input keep its position in the queue '" + store.name()
                + "', so a message with neither id nor time can count twice, and a stream is read from its end after a"
                + " restart; let the user configure and read that queue, and write to amq.default";
    }

    /** AMQP has no way to ask for a queue's type, but only a stream takes an offset. */
    private QueueConsumer consumeQueueOrStream(Channel channel, Object start) throws IOException {
        try {
            return consume(channel, start);
        } catch (IOException e) {
            if (AmqpConnection.replyCode(e) != AMQP.PRECONDITION_FAILED) {
                throw e;
            }
            return consume(channel.getConnection().createChannel(), null);
        }
    }

    private QueueConsumer consume(Channel channel, @Nullable Object start) throws IOException {
        channel.addShutdownListener(signal -> context.wake().run());
        channel.basicQos(prefetch);
        var next = new QueueConsumer(channel, start);
        channel.basicConsume(
                queue,
                false,
                "",
                false,
                source.queue() == null,
                start == null ? Map.of() : Map.of(STREAM_OFFSET, start),
                (tag, delivery) -> next.take(delivery),
                tag -> next.cancel());
        return next;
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
        Delivery first = current.waiting.peek();
        if (current.resuming) {
            checkResumption(current, first);
        } else if (current.overlapping && first != null) {
            current.overlapping = false;
            if (stored && first.getEnvelope().isRedeliver()) {
                loadPosition(current.channel.getConnection());
            }
        }
        return current.resuming ? RESUME_MILLIS : current.waiting.isEmpty() ? Long.MAX_VALUE : current.gathering();
    }

    /**
     * A stream that was made anew, or lost its tail in a power cut, gives the same offsets to other messages. Going on
     * from the old offset would skip those, so it is then read by time.
     */
    private void checkResumption(QueueConsumer current, @Nullable Delivery first) throws IOException {
        if (first == null && host.elapsed() - current.startedAt < RESUME_MILLIS) {
            return;
        }
        current.resuming = false;
        if (first != null && current.offsetOf(first) != position.offset()) {
            LOG.warn(
                    "{}",
                    about("has dropped the last message that was read from '" + queue + "', and perhaps unread ones"));
        } else if (first != null && markInStream(position.offset(), first) == position.mark()) {
            current.next();
            current.channel.basicAck(first.getEnvelope().getDeliveryTag(), false);
        } else {
            position = position.withOffset(QueuePosition.NO_OFFSET, 0);
            if (stored) {
                store.save(current.channel, position);
            }
            throw new ConnectorException(
                    "has replaced or cut short the stream '" + queue + "', which will be read by time");
        }
    }

    private long markInStream(long offset, Delivery delivery) {
        return new Digest()
                .add(context.name())
                .add(queue)
                .add(offset)
                .add(delivery.getBody())
                .toLong();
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
        Delivery delivery = current == null || current.resuming || current.overlapping || current.gathering() > 0
                ? null
                : current.next();
        if (current == null || delivery == null) {
            return Optional.empty();
        }
        uncommitted++;
        long offset = current.offsetOf(delivery);
        if (offset != QueuePosition.NO_OFFSET) {
            position = position.withOffset(offset, markInStream(offset, delivery));
            moved = true;
            return Optional.of(new StreamMessage(delivery, position.mark()));
        }
        boolean redelivered = delivery.getEnvelope().isRedeliver();
        current.onlyRedeliveries &= redelivered;
        boolean numbered = stored && (current.onlyRedeliveries || !redelivered);
        var message = new AmqpMessage(delivery, numbered ? OptionalLong.of(position.sequence()) : OptionalLong.empty());
        if (message.id.isEmpty()) {
            position = position.withSequence(position.sequence() + 1);
            moved = true;
        }
        return Optional.of(message);
    }

    /** An unreadable message is rejected, so that it goes to the queue's dead-letter exchange if there is one. */
    @Override
    public void commit() {
        Channel channel = Objects.requireNonNull(consumer).channel;
        if (uncommitted < prefetch && consumer.waiting.isEmpty()) {
            position = position.caughtUp(host.wall());
        }
        try {
            // Should only this arrive, a message can count twice. In the other order, one could be lost.
            if (stored && moved) {
                store.save(channel, position);
            }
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
        gatherUntil = host.elapsed() + GATHER_MILLIS;
        uncommitted = 0;
        moved = false;
    }

    @Override
    public List<String> warnings() {
        return connectedBefore && !stored ? List.of(about(withoutPosition())) : List.of();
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
            if (consumer != null && successor == null && stored) {
                consumer.channel.queueDelete(store.name());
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

    private class AmqpMessage extends IncomingMessage {
        final String id;
        private final Envelope envelope;
        private final OptionalLong sequence;

        AmqpMessage(Delivery delivery, OptionalLong sequence) {
            super(
                    delivery.getEnvelope().getRoutingKey().isEmpty()
                            ? queue
                            : delivery.getEnvelope().getRoutingKey(),
                    delivery.getBody(),
                    delivery.getProperties().getContentType(),
                    delivery.getEnvelope().getRoutingKey());
            this.envelope = delivery.getEnvelope();
            this.id = Objects.requireNonNullElse(delivery.getProperties().getMessageId(), "");
            this.sequence = sequence;
        }

        /** With neither id nor time, only its number tells a redelivery from the next equal reading. */
        @Override
        public OptionalLong mark(boolean timed) {
            boolean anonymous = id.isEmpty() && !timed;
            if (anonymous && sequence.isEmpty()) {
                return OptionalLong.empty();
            }
            Digest digest = new Digest().add(id).add(envelope.getRoutingKey()).add(body);
            return OptionalLong.of((anonymous ? digest.add(sequence.getAsLong()) : digest).toLong());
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

    /** A stream flags no redelivery, and has no dead letters. */
    private final class StreamMessage extends AmqpMessage {
        private final long mark;

        StreamMessage(Delivery delivery, long mark) {
            super(delivery, OptionalLong.empty());
            this.mark = mark;
        }

        @Override
        public OptionalLong mark(boolean timed) {
            return OptionalLong.of(mark);
        }

        @Override
        public boolean mayBeRedelivery() {
            return true;
        }

        @Override
        public void settle(boolean readable) {
            super.settle(true);
        }
    }
}
