package io.meerkat.replication.following;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Delivery;
import io.meerkat.host.Host;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import io.meerkat.model.BadInputException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a follower's messages to its handlers and saves its place. It belongs to whoever holds the follower's handler lock,
 * except for what health reads.
 */
final class MessageDispatch {
    private static final Logger LOG = LoggerFactory.getLogger(MessageDispatch.class);
    private static final int FAILURES_TOLERATED = 2;
    private static final long SOON_MILLIS = 2_000;

    private final String follower;
    private final MessageHandler handler;
    private final Decoder decoder;
    private final Host host;
    private final MeterRegistry meters;
    private final FollowerDelay delay;
    private final Counter unreadable;
    private final Counter failures;
    private final AtomicInteger failuresRunning = new AtomicInteger();
    private volatile @Nullable String failure;
    private volatile @Nullable String checkpointFailure;
    private volatile boolean urgent;
    private Supplier<Bookmark> reached = () -> Bookmark.START;
    private boolean unsaved;
    private long savedAt;

    MessageDispatch(String follower, MessageHandler handler, Followers.Context context) {
        this.follower = follower;
        this.handler = handler;
        this.decoder = context.decoder();
        this.host = context.replica().host();
        this.savedAt = host.elapsed();
        this.meters = context.meters();
        this.delay = new FollowerDelay(host);
        this.unreadable = counter("unreadable", "Messages that the reader could not read, and passed over");
        this.failures = counter("failures", "Failed attempts to handle a message or to save the reader's place");
        Gauge.builder("meerkat.follower.delay", delay::seconds)
                .description("Age of the message that the reader is on, or 0 if it has nothing to read")
                .baseUnit("seconds")
                .tag("follower", follower)
                .register(meters);
    }

    Counter counter(String name, String description) {
        return Counter.builder("meerkat.follower." + name)
                .description(description)
                .tag("follower", follower)
                .register(meters);
    }

    /** Why it is getting nowhere. */
    @Nullable
    String failure() {
        return failuresRunning.get() > FAILURES_TOLERATED ? failure : checkpointFailure;
    }

    long unreadable() {
        return (long) unreadable.count();
    }

    /** After a failure, the handler's state may be ahead of the last message that it finished. */
    boolean isBetweenMessages() {
        return failuresRunning.get() == 0;
    }

    Bookmark bookmark() {
        return reached.get();
    }

    /** The state is now what it would be at this bookmark. */
    void moveTo(Bookmark bookmark, boolean saved) {
        reached = () -> bookmark;
        unsaved = !saved;
        checkpointFailure = null;
        failuresRunning.set(0);
    }

    /** Runs a step that may throw, and counts it if it does. */
    void attempt(Runnable step) {
        try {
            step.run();
            failuresRunning.set(0);
        } catch (RuntimeException | Error e) {
            failure = e.toString();
            failuresRunning.incrementAndGet();
            failures.increment();
            throw e;
        }
    }

    /** Returns the message, if it was decoded. Throws {@link Wire.NewerFormatException}. */
    Optional<Message> handle(Delivery delivery) {
        delay.begin(delivery.sentAtMillis());
        Optional<Message> message = Optional.empty();
        try {
            message = decoder.decode(delivery.body(), type -> isForFollower(type) || handler.reads(type));
        } catch (BadInputException e) {
            LOG.warn("{} passes over offset {}: {}", follower, delivery.offset(), e.getMessage());
            unreadable.increment();
        }
        if (message.isEmpty()) {
            handler.skip(delivery);
        } else if (!isForFollower(message.get().getClass())) {
            handler.apply(message.get(), delivery);
        }
        return message;
    }

    private static boolean isForFollower(Class<?> type) {
        return type == Message.Marker.class || type == Message.Claim.class;
    }

    void passed(Delivery delivery) {
        delay.end();
        reached = delivery::bookmark;
        unsaved = true;
    }

    void checkpointSoon() {
        urgent = true;
    }

    void checkpointIfDue() {
        long age = host.elapsed() - savedAt;
        if (age >= handler.checkpointEvery().toMillis() || (urgent && age >= SOON_MILLIS)) {
            checkpoint();
        }
    }

    void checkpoint() {
        if (!unsaved || !isBetweenMessages()) {
            return;
        }
        try {
            handler.checkpoint(reached.get());
            unsaved = false;
            urgent = false;
            checkpointFailure = null;
        } catch (RuntimeException | Error e) {
            if (checkpointFailure == null) {
                LOG.error("{} cannot save its place, and will try again", follower, e);
            }
            // The follower counts as failing until it succeeds, and the next regular one may be minutes away.
            urgent = true;
            checkpointFailure = "cannot save its place: " + e;
            failures.increment();
        }
        savedAt = host.elapsed();
    }
}
