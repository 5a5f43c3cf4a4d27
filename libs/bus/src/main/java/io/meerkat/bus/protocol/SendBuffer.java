package io.meerkat.bus.protocol;

import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.MessageId;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stamps one topic's messages and bounds the memory held by those that are not yet stored. Thread-safe. */
public final class SendBuffer {
    /** RabbitMQ's default limit. It holds on every bus, so that what runs standalone also runs on a broker. */
    public static final int MAX_BODY_BYTES = 16 << 20;

    private static final long MAX_WAITING_BYTES = 64L << 20;
    private static final int OVERHEAD_BYTES = 128;

    private final long publisher = new SecureRandom().nextLong();
    private final AtomicLong waitingBytes = new AtomicLong();
    private final AtomicLong epoch = new AtomicLong();
    private final AtomicReference<@Nullable MessageId> lastStored = new AtomicReference<>();
    private long sequence;

    /** Hands the stamped message to the queue, which therefore gets messages in the order of their sequence. */
    public synchronized CompletableFuture<Void> add(byte[] body, Consumer<Message> queue) {
        if (body.length > MAX_BODY_BYTES) {
            return CompletableFuture.failedFuture(new IllegalArgumentException(
                    "A message may have " + MAX_BODY_BYTES + " bytes, but this one has " + body.length));
        }
        if (waitingBytes.get() >= MAX_WAITING_BYTES) {
            return unavailable("Messages arrive faster than they are stored: 64 MiB are waiting");
        }
        var message = new Message(new MessageId(publisher, ++sequence, System.currentTimeMillis()), body);
        queue.accept(message);
        return message.result;
    }

    /** Hands a {@linkplain MessageId#isProbe probe} to the queue. */
    public synchronized MessageId addProbe(Consumer<Message> queue) {
        var probe = new Message(new MessageId(publisher, - ++sequence, System.currentTimeMillis()), new byte[0]);
        queue.accept(probe);
        return probe.stamp;
    }

    /** The newest message that has been stored. Probes do not count, since no reader is given them. */
    public Optional<MessageId> lastStored() {
        return Optional.ofNullable(lastStored.get());
    }

    /** Later messages carry at least this epoch. */
    public void raiseEpoch(long reached) {
        epoch.accumulateAndGet(reached, Math::max);
    }

    public static CompletableFuture<Void> unavailable(String reason) {
        return CompletableFuture.failedFuture(new BusUnavailableException(reason, null));
    }

    /** A message on its way. Its owner calls either {@link #stored} or {@link #failed}, once. */
    public final class Message {
        private final MessageId stamp;
        private final byte[] body;
        private final long carriedEpoch = epoch.get();
        private final long addedAtNanos = System.nanoTime();
        private final CompletableFuture<Void> result = new CompletableFuture<>();

        private Message(MessageId stamp, byte[] body) {
            this.stamp = stamp;
            this.body = body;
            waitingBytes.addAndGet(body.length + OVERHEAD_BYTES);
        }

        public long carriedEpoch() {
            return carriedEpoch;
        }

        public long addedAtNanos() {
            return addedAtNanos;
        }

        public MessageId stamp() {
            return stamp;
        }

        public byte[] body() {
            return body;
        }

        public void stored() {
            lastStored.updateAndGet(last -> stamp.sequence() > (last == null ? 0 : last.sequence()) ? stamp : last);
            release();
            result.complete(null);
        }

        public void failed(String reason, @Nullable Throwable cause) {
            release();
            result.completeExceptionally(new BusUnavailableException(reason, cause));
        }

        private void release() {
            waitingBytes.addAndGet(-(body.length + OVERHEAD_BYTES));
        }
    }
}
