package io.meerkat.support.messaging;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.bus.Bus;
import io.meerkat.bus.Delivery;
import io.meerkat.model.BadInputException;
import io.meerkat.model.message.Message;
import io.meerkat.model.message.Wire;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one topic in order, from a bookmark, for as long as the process runs. Its handlers, its checkpoint and its other
 * callbacks never run at the same time, and each sees what the earlier ones did. Thread-safe.
 */
public final class Follower {
    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
    private static final long CHORES_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long MARK_AGAIN_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final int FAILURES_TOLERATED = 2;

    private final Following plan;
    private final Bus bus;
    private final Counter gaps;
    private final Counter unreadable;
    private final Counter failures;
    private final Message.Marker marker = new Message.Marker(UUID.randomUUID().toString());
    private final Progress progress = new Progress();
    private final ReentrantLock turn = new ReentrantLock();
    private final AtomicInteger failuresRunning = new AtomicInteger();

    private volatile Bus.@Nullable Subscription subscription;
    private volatile @Nullable String failure;
    private volatile @Nullable String checkpointFailure;
    private volatile @Nullable String stoppedBecause;
    private volatile @Nullable String lastGap;

    // Guarded by turn.
    private @Nullable Delivery unsaved;
    private long savedAtNanos = System.nanoTime();

    /** How a follower is doing. Only one that is following counts as ready. */
    public enum State {
        CATCHING_UP,
        FOLLOWING,
        /** A handler or the checkpoint keeps throwing, and is being tried again. */
        FAILING,
        /** It has met a message from a later release, or the process is stopping. */
        STOPPED
    }

    /** What health shows. Counts are since the process started. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Status(
            State state,
            @Nullable String reason,
            long gaps,
            @Nullable String lastGap,
            long unreadable) {}

    Follower(Following plan, Bus bus, MeterRegistry meters) {
        this.plan = plan;
        this.bus = bus;
        this.gaps = meters.counter("meerkat.follower.gaps", "follower", plan.name);
        this.unreadable = meters.counter("meerkat.follower.unreadable", "follower", plan.name);
        this.failures = meters.counter("meerkat.follower.failures", "follower", plan.name);
    }

    public String name() {
        return plan.name;
    }

    /** Whether everything published before the follower started has been handled. Once true, it stays true. */
    public boolean isCaughtUp() {
        return progress.isCaughtUp();
    }

    /** Waits for {@link #isCaughtUp}, and says whether it came. */
    public boolean awaitCaughtUp(Duration patience) {
        return progress.await(progress::isCaughtUp, patience);
    }

    /** Waits until the message at that place in the topic has been handled or passed over, and says whether it has. */
    public boolean awaitPosition(long epoch, long offset, Duration patience) {
        return progress.await(() -> progress.hasPassed(epoch, offset), patience);
    }

    public Status status() {
        String reason = stoppedBecause;
        State state = State.STOPPED;
        if (reason == null) {
            reason = failuresRunning.get() > FAILURES_TOLERATED ? failure : checkpointFailure;
            state = reason != null ? State.FAILING : isCaughtUp() ? State.FOLLOWING : State.CATCHING_UP;
        }
        return new Status(state, reason, (long) gaps.count(), lastGap, (long) unreadable.count());
    }

    void start() {
        subscription = bus.subscribe(plan.topic, plan.start.get(), new Bus.Listener() {
            @Override
            public void onDelivery(Delivery delivery) {
                inTurn(() -> accept(delivery));
            }

            @Override
            public void onGap(String reason) {
                inTurn(() -> {
                    plan.onGap.accept(reason);
                    lastGap = reason;
                    gaps.increment();
                });
            }
        });
        var chores = new Thread(this::doChores, "follow-" + plan.name);
        chores.setDaemon(true);
        chores.start();
    }

    private void inTurn(Runnable step) {
        turn.lock();
        try {
            if (stoppedBecause == null) {
                step.run();
                failuresRunning.set(0);
                checkpointIfDue();
            }
        } catch (RuntimeException | Error e) {
            failure = e.toString();
            failuresRunning.incrementAndGet();
            failures.increment();
            throw e;
        } finally {
            turn.unlock();
        }
    }

    private void accept(Delivery delivery) {
        Optional<Message> message = Optional.empty();
        try {
            message = Wire.decode(delivery.body(), type -> type == Message.Marker.class || handlerOf(type) != null);
        } catch (Wire.NewerFormatException e) {
            LOG.error("{} has stopped at offset {}: {}", plan.name, delivery.offset(), e.getMessage());
            stoppedBecause = String.valueOf(e.getMessage());
            progress.end();
            return;
        } catch (BadInputException e) {
            LOG.warn("{} passes over offset {}: {}", plan.name, delivery.offset(), e.getMessage());
            unreadable.increment();
        }
        message.ifPresent(wanted -> handle(wanted, delivery));
        unsaved = delivery;
        progress.passed(delivery);
    }

    private void handle(Message message, Delivery delivery) {
        var handler = handlerOf(message.getClass());
        if (handler != null) {
            handler.accept(message, delivery);
        }
        if (marker.equals(message) && !isCaughtUp()) {
            plan.onCaughtUp.run();
            progress.catchUp();
        }
    }

    private @Nullable BiConsumer<Message, Delivery> handlerOf(Class<?> type) {
        for (var entry : plan.handlers.entrySet()) {
            if (entry.getKey().isAssignableFrom(type)) {
                return entry.getValue();
            }
        }
        return null;
    }

    /** What must happen even when no message comes: the marker, and the checkpoint of a topic that has gone quiet. */
    private void doChores() {
        CompletableFuture<Void> marked = null;
        long markedAtNanos = 0;
        while (stoppedBecause == null) {
            // A marker that was stored can still be lost with its stream, so it is repeated until it is met.
            boolean due = marked == null
                    || marked.isCompletedExceptionally()
                    || System.nanoTime() - markedAtNanos > MARK_AGAIN_NANOS;
            if (due && !isCaughtUp()) {
                marked = bus.publish(plan.topic, Wire.encode(marker));
                markedAtNanos = System.nanoTime();
            }
            if (turn.tryLock()) {
                try {
                    checkpointIfDue();
                } finally {
                    turn.unlock();
                }
            }
            LockSupport.parkNanos(CHORES_EVERY_NANOS);
        }
        unsubscribe();
    }

    private void checkpointIfDue() {
        if (stoppedBecause == null && System.nanoTime() - savedAtNanos >= plan.checkpointEvery.toNanos()) {
            checkpoint();
        }
    }

    private void checkpoint() {
        // After a failure, the handler's state may be ahead of the last message that it finished.
        if (unsaved == null || failuresRunning.get() > 0) {
            return;
        }
        try {
            plan.checkpoint.accept(unsaved.bookmark());
            unsaved = null;
            checkpointFailure = null;
        } catch (RuntimeException | Error e) {
            LOG.error("{} cannot save its place, and will try again", plan.name, e);
            checkpointFailure = "cannot save its place: " + e;
            failures.increment();
        }
        savedAtNanos = System.nanoTime();
    }

    void stop() {
        progress.end();
        unsubscribe();
        turn.lock();
        try {
            stoppedBecause = "the service is stopping";
            checkpoint();
        } finally {
            turn.unlock();
        }
    }

    private void unsubscribe() {
        Bus.Subscription running = subscription;
        if (running != null) {
            running.close();
        }
    }
}
