package io.meerkat.bus.rabbit;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import io.meerkat.bus.protocol.RawStream;
import io.meerkat.bus.protocol.SendBuffer;
import io.meerkat.bus.protocol.StoredMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One consumer of a stream, on a channel of its own. */
final class StreamFeed implements RawStream.Feed {
    private static final Logger LOG = LoggerFactory.getLogger(StreamFeed.class);
    private static final int PREFETCH = 200;
    private static final int ACK_EVERY = PREFETCH / 4;
    private static final long ACK_AFTER_NANOS = Duration.ofSeconds(1).toNanos();
    private static final long LOOK_UP_NANOS = Duration.ofMillis(250).toNanos();
    // Room for the message that the cursor knows already and one more, so that every feed makes progress.
    private static final long MAX_BUFFERED_BYTES = SendBuffer.MAX_BODY_BYTES + 1L;

    private final String name;
    private final BrokerConnection link;
    private final Channel channel;
    private final Watchdog watchdog;
    private final Queue<Delivery> arrived = new ArrayDeque<>();
    private long bufferedBytes;
    private long heardAtNanos = System.nanoTime();
    private boolean overflowed;
    private @Nullable String ended;
    private long takenTag;
    private long ackedTag;
    private long ackedAtNanos = System.nanoTime();

    private StreamFeed(String name, BrokerConnection link, Channel channel, Watchdog watchdog) {
        this.name = name;
        this.link = link;
        this.channel = channel;
        this.watchdog = watchdog;
    }

    /** Starts at a numeric offset, or at {@code "last"}. */
    static StreamFeed open(BrokerConnection link, Topology stream, Object start, Watchdog watchdog) throws IOException {
        var feed = new StreamFeed(stream.name(), link, stream.open(link), watchdog);
        try {
            feed.channel.basicQos(PREFETCH);
            feed.channel.basicConsume(
                    stream.name(),
                    false,
                    Map.of(AmqpEncoding.OFFSET, start),
                    (tag, delivery) -> feed.arrive(delivery),
                    tag -> feed.end("the stream was deleted or has moved"),
                    (tag, signal) -> feed.end(BrokerConnection.describe(signal)));
            // The broker agrees first and subscribes afterwards, which takes seconds while a node is frozen. It answers
            // this call only once it is done, so that from here on silence means something.
            feed.channel.basicQos(PREFETCH);
            feed.heard();
            return feed;
        } catch (IOException | RuntimeException e) {
            feed.close();
            throw e;
        }
    }

    private synchronized void heard() {
        heardAtNanos = System.nanoTime();
    }

    private synchronized void arrive(Delivery delivery) {
        heard();
        // The prefetch counts messages, so large ones could fill the heap. What does not fit is left to the next feed.
        overflowed |= bufferedBytes >= MAX_BUFFERED_BYTES;
        if (!overflowed) {
            arrived.add(delivery);
            bufferedBytes += delivery.getBody().length;
            notifyAll();
        }
    }

    private synchronized void end(String reason) {
        ended = reason;
        notifyAll();
    }

    @Override
    public @Nullable StoredMessage next(Duration timeout) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (true) {
            Delivery delivery = take(Math.min(deadline - System.nanoTime(), LOOK_UP_NANOS));
            acknowledge();
            if (delivery != null) {
                Optional<StoredMessage> entry = AmqpEncoding.entry(delivery.getProperties(), delivery.getBody());
                if (entry.isPresent()) {
                    return entry.get();
                }
                LOG.warn("Skipping a message in {} that Meerkat did not write", name);
            } else if (isSpent() || deadline - System.nanoTime() <= 0) {
                return null;
            } else if (watchdog.hasStalled(heardAtNanos())) {
                link.cut();
                LOG.warn("A message was stored in {}, but did not arrive. The reader moves on to the next node.", name);
                return null;
            }
        }
    }

    private synchronized boolean isSpent() {
        return overflowed && arrived.isEmpty();
    }

    private synchronized long heardAtNanos() {
        return heardAtNanos;
    }

    private synchronized @Nullable Delivery take(long nanos) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + nanos;
        while (arrived.isEmpty() && !overflowed && ended == null && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        if (ended != null) {
            throw new IOException(ended);
        }
        Delivery delivery = arrived.poll();
        if (delivery != null) {
            bufferedBytes -= delivery.getBody().length;
            takenTag = delivery.getEnvelope().getDeliveryTag();
        }
        return delivery;
    }

    /**
     * On a stream this only asks for more, so it need not wait for the listener. The broker closes a channel that owes
     * an acknowledgement for long; hence the timer.
     */
    private void acknowledge() throws IOException {
        long owed = takenTag - ackedTag;
        if (owed >= ACK_EVERY || (owed > 0 && System.nanoTime() - ackedAtNanos >= ACK_AFTER_NANOS)) {
            channel.basicAck(takenTag, true);
            ackedTag = takenTag;
            ackedAtNanos = System.nanoTime();
        }
    }

    @Override
    public void close() {
        BrokerConnection.discard(channel);
    }
}
