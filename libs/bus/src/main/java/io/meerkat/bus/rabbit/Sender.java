package io.meerkat.bus.rabbit;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import io.meerkat.bus.protocol.Outbox;
import io.meerkat.bus.protocol.Outbox.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that publishes one topic. When a channel is lost, what it left unconfirmed is sent again on the next, in
 * order and with the same stamps, so readers drop the copies. No lock is held while writing to the network.
 */
final class Sender {
    private static final Logger LOG = LoggerFactory.getLogger(Sender.class);
    private static final long REOPEN_PAUSE_MILLIS = 200;

    private final Link link;
    private final Topology stream;
    private final Duration timeout;
    private final Executor results;
    private final Outbox outbox = new Outbox();
    private final Deque<Message> unsent = new ArrayDeque<>();
    private final NavigableMap<Long, Message> unconfirmed = new TreeMap<>();
    private @Nullable Channel current;
    private @Nullable String outage;
    private long progressAtNanos;
    private boolean closing;
    private volatile boolean closed;

    Sender(Link link, Topology stream, Duration timeout, Executor results) {
        this.link = link;
        this.stream = stream;
        this.timeout = timeout;
        this.results = results;
    }

    void start() {
        Link.daemons("bus-write-" + stream.name()).newThread(this::run).start();
    }

    synchronized CompletableFuture<Void> publish(byte[] body) {
        notifyAll();
        return outage().map(Outbox::unavailable).orElseGet(() -> outbox.add(body, unsent::add));
    }

    synchronized Optional<String> outage() {
        if (closing) {
            return Optional.of("The bus is closed");
        }
        return Optional.ofNullable(outage)
                .or(() -> link.alarm().map(alarm -> link.where() + " takes no messages: " + alarm));
    }

    private void run() {
        try {
            while (!closed) {
                try {
                    sendOn(stream.open(link));
                } catch (IOException | RuntimeException | OutOfMemoryError e) {
                    reportOutage("Cannot use " + link.where() + ": " + Link.describe(e));
                }
                Thread.sleep(REOPEN_PAUSE_MILLIS);
            }
        } catch (InterruptedException e) {
            reportOutage("The sender of " + stream.name() + " was interrupted");
        }
    }

    private void sendOn(Channel channel) throws IOException, InterruptedException {
        try {
            channel.confirmSelect();
            channel.addConfirmListener(
                    (tag, multiple) -> confirmed(channel, tag, multiple),
                    (tag, multiple) -> refused(channel, "it could not store a message"));
            // An exchange without its stream would confirm the message and drop it.
            channel.addReturnListener(returned -> refused(channel, "the stream is gone"));
            adopt(channel);
            channel.addShutdownListener(signal -> shutDown(channel, signal));
            transmit(channel);
        } finally {
            abandon(channel);
            Link.discard(channel);
        }
    }

    private void transmit(Channel channel) throws InterruptedException {
        try {
            for (Message message; (message = nextFor(channel, channel.getNextPublishSeqNo())) != null; ) {
                channel.basicPublish(stream.name(), "", true, Wire.properties(message.stamp()), message.body());
            }
        } catch (ShutdownSignalException e) {
            shutDown(channel, e);
        } catch (IOException e) {
            // Not an outage yet: another node may answer.
            LOG.debug("Lost the channel of {}", stream.name(), e);
        }
    }

    private synchronized void adopt(Channel channel) {
        if (outage != null) {
            LOG.info("{} can be written again", stream.name());
        }
        outage = null;
        current = closed ? null : channel;
        progressAtNanos = System.nanoTime();
    }

    private synchronized @Nullable Message nextFor(Channel channel, long tag) throws InterruptedException {
        while (channel.equals(current) && unsent.isEmpty()) {
            wait();
        }
        if (!channel.equals(current)) {
            return null;
        }
        Message message = unsent.remove();
        unconfirmed.put(tag, message);
        return message;
    }

    private synchronized void confirmed(Channel channel, long tag, boolean multiple) {
        if (channel.equals(current)) {
            List<Message> stored = removeAll(
                    unconfirmed.subMap(multiple ? 0 : tag, true, tag, true).values());
            results.execute(() -> stored.forEach(Message::stored));
            progressAtNanos = System.nanoTime();
            if (closing) {
                notifyAll();
            }
        }
    }

    /** Never sent again: if a later message was stored, readers would take the earlier one for a copy and drop it. */
    private synchronized void refused(Channel channel, String why) {
        if (channel.equals(current)) {
            fail(removeAll(unconfirmed.values()), link.where() + " refused to write " + stream.name() + ": " + why);
            abandon(channel);
        }
    }

    private void shutDown(Channel channel, ShutdownSignalException signal) {
        if (signal.getReason() instanceof AMQP.Channel.Close close
                && !signal.isInitiatedByApplication()
                && close.getReplyCode() != AMQP.NOT_FOUND) {
            refused(channel, close.getReplyText());
        } else {
            abandon(channel);
        }
    }

    private synchronized void abandon(Channel channel) {
        if (channel.equals(current)) {
            current = null;
            removeAll(unconfirmed.descendingMap().values()).forEach(unsent::addFirst);
            notifyAll();
        }
    }

    private synchronized void reportOutage(String reason) {
        if (!closing && !reason.equals(outage)) {
            LOG.warn("Cannot write {}. {}", stream.name(), reason);
        }
        outage = reason;
        notifyAll();
    }

    /** Fails what has waited too long, and cuts a connection that has gone quiet. Called regularly. */
    void expire() {
        if (failOverdue()) {
            link.cut();
        }
    }

    /** Says whether the connection is stuck. */
    private synchronized boolean failOverdue() {
        var overdue = new ArrayDeque<Message>();
        while (!unconfirmed.isEmpty() && isOverdue(unconfirmed.firstEntry().getValue())) {
            overdue.add(unconfirmed.pollFirstEntry().getValue());
        }
        while (!unsent.isEmpty() && isOverdue(unsent.element())) {
            overdue.add(unsent.remove());
        }
        if (overdue.isEmpty()) {
            return false;
        }
        String reason = outage().orElse(link.where() + " did not confirm a message in " + timeout.toMillis() + " ms");
        fail(overdue, reason);
        // A broker with an alarm is quiet on purpose, and says on this connection when the alarm is over.
        if (current == null || link.alarm().isPresent() || System.nanoTime() - progressAtNanos < timeout.toNanos()) {
            return false;
        }
        reportOutage(reason);
        abandon(current);
        return true;
    }

    private boolean isOverdue(Message message) {
        return message.ageNanos() >= timeout.toNanos();
    }

    /** Waits for the messages under way, unless the broker is known to be away. */
    synchronized void close(long deadlineNanos) {
        closing = true;
        try {
            while (!(unsent.isEmpty() && unconfirmed.isEmpty())
                    && outage == null
                    && deadlineNanos - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        closed = true;
        current = null;
        fail(removeAll(unconfirmed.values()), "The bus was closed before the message was confirmed");
        fail(removeAll(unsent), "The bus was closed before the message was confirmed");
        notifyAll();
    }

    private void fail(Collection<Message> messages, String reason) {
        results.execute(() -> messages.forEach(message -> message.failed(reason, null)));
    }

    private static List<Message> removeAll(Collection<Message> messages) {
        List<Message> removed = List.copyOf(messages);
        messages.clear();
        return removed;
    }
}
