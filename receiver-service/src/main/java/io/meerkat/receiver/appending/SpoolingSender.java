package io.meerkat.receiver.appending;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Topic;
import io.meerkat.host.Worker;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.Tick;
import io.meerkat.messages.Wire;
import io.meerkat.receiver.spool.Spool;
import io.meerkat.receiver.spool.SpoolPosition;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Lease;
import io.meerkat.web.ApiException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes each batch to the spool, and then publishes it. After a publish that fails or hangs, or a loss in the log, batches
 * and ticks go to the spool alone until a {@link SpoolDrain} has caught up.
 */
final class SpoolingSender implements BatchSender {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolingSender.class);

    /**
     * How long a publish may hang before batches go to the spool alone. Even with the slowest tick, that is shorter
     * than a pause that deciders would take to mean that no receiver is running.
     */
    private static final long STALL_MILLIS = 2_000;

    /** A sender that is kept waiting behind a long backlog would time out, and send its events twice. */
    private static final long LONGEST_HOLD_MILLIS = 5_000;

    private static final long RETRY_MILLIS = 250;

    private record Flight(CompletableFuture<Void> stored, long at, long to) {}

    /** A batch that is in the spool up to {@code end}, and whose senders wait for the broker's confirm. */
    private record Held(CompletableFuture<Void> answer, long at, long end) {}

    private final Bus bus;
    private final BackPressure backPressure;
    private final Stamper stamper;
    private final Worker worker;
    private final long limit;
    private final Spool spool;
    private final LogWatch watch;
    private final Deque<Held> held = new ArrayDeque<>();
    private @Nullable Flight flight;
    private @Nullable SpoolDrain drain;
    private boolean live;
    private boolean wantsTick;
    private long liveUntil;
    private long retryAt;
    private long damaged;
    private @Nullable String diskFailure;
    private volatile SpoolStatus backlog = SpoolStatus.NONE;

    SpoolingSender(
            Followers followers,
            Bus bus,
            Path folder,
            ReceiverSettings settings,
            BackPressure backPressure,
            Stamper stamper,
            Worker worker) {
        this.bus = bus;
        this.backPressure = backPressure;
        this.stamper = stamper;
        this.worker = worker;
        this.limit = settings.spoolSize().toBytes();
        SpoolPosition place = SpoolPosition.load(folder);
        this.spool = new Spool(folder, settings.spoolFlush(), place.logged());
        this.watch = new LogWatch(followers, folder, place, stamper, worker);
        this.liveUntil = stamper.now();
        report();
    }

    @Override
    public void step() {
        long now = stamper.now();
        land(now);
        boolean away = bus.outage().isPresent();
        boolean hangs = live && flight != null && now - flight.at() >= STALL_MILLIS;
        boolean lacking = (live || (drain != null && drain.hasBegun())) && watch.progress.isLacking();
        if (away || hangs || lacking) {
            fallBehind();
        }
        if (!live && !away && flight == null && now >= retryAt && !backPressure.isLogFull()) {
            catchUp(now);
        }
        if (away) {
            answerUpTo(Long.MAX_VALUE);
        }
        while (!held.isEmpty() && now - held.element().at() >= LONGEST_HOLD_MILLIS && !isInFlight(held.element())) {
            held.remove().answer().complete(null);
        }
        spool.dropBefore(watch.progress.expendable());
        watch.wakeOnNews(!live || backlog.refusal() != null);
        report();
    }

    @Override
    public boolean isFree() {
        return !live || flight == null;
    }

    @Override
    public CompletableFuture<Void> take(EventBatch batch) {
        long now = batch.stamp().elapsed();
        long from = spool.end();
        var answer = new CompletableFuture<Void>();
        if (batch.readings().isEmpty()) {
            // A tick also tries a failed disk, since a receiver that is not ready may be sent nothing else.
            if ((!live || diskFailure != null) && !isFull()) {
                write(Wire.encode(batch), now);
            }
            if (live) {
                publish(Wire.encode(new Tick(batch.stamp())), now, from, spool.end());
            }
            answer.complete(null);
        } else {
            byte[] message = Wire.encode(batch);
            boolean full = isFull();
            if (full || !write(message, now)) {
                report();
                throw ApiException.unavailable((full ? fullness() : diskFailure) + "; none was accepted");
            }
            held.add(new Held(answer, now, spool.end()));
            if (live) {
                publish(message, now, from, spool.end());
            }
        }
        wantsTick = false;
        report();
        return answer;
    }

    @Override
    public boolean wantsTick() {
        return wantsTick;
    }

    @Override
    public Optional<Lease> lease() {
        return Optional.of(watch.lease);
    }

    @Override
    public SpoolStatus backlog() {
        return backlog;
    }

    @Override
    public void close() {
        answerUpTo(Long.MAX_VALUE);
        spool.close();
    }

    private void land(long now) {
        Flight last = flight;
        if (last == null || !last.stored().isDone()) {
            return;
        }
        flight = null;
        if (last.stored().isCompletedExceptionally()) {
            answerUpTo(Long.MAX_VALUE);
            retryAt = now + RETRY_MILLIS;
            fallBehind();
        } else {
            answerUpTo(last.to());
            liveUntil = live ? last.at() : liveUntil;
        }
    }

    private void fallBehind() {
        // What was on its way may have been the tick that showed this receiver to be listening.
        wantsTick |= live;
        live = false;
        drain = null;
    }

    private void catchUp(long now) {
        SpoolDrain running = drain != null ? drain : new SpoolDrain(spool, watch, stamper, liveUntil);
        drain = running;
        SpoolDrain.BacklogMessage backlogMessage;
        try {
            backlogMessage = running.next();
        } catch (UncheckedIOException e) {
            fail("read", e.getCause());
            retryAt = now + RETRY_MILLIS;
            return;
        }
        if (backlogMessage != null) {
            damaged += backlogMessage.damaged();
            live = backlogMessage.last();
            drain = live ? null : running;
            publish(backlogMessage.message(), backlogMessage.stampedAt(), backlogMessage.from(), backlogMessage.to());
        }
    }

    private void publish(byte[] message, long stampedAt, long from, long to) {
        if (from != SpoolDrain.NOWHERE) {
            watch.progress.expect(message, stampedAt, from, to);
        }
        flight = new Flight(worker.wokenBy(bus.publish(Topic.LOG, message)), stampedAt, to);
    }

    private boolean write(byte[] message, long now) {
        try {
            spool.append(message, now);
            diskFailure = null;
            return true;
        } catch (IOException e) {
            fail("written", e);
            return false;
        }
    }

    private void fail(String verb, @Nullable IOException cause) {
        if (diskFailure == null) {
            LOG.error("The spool cannot be {}", verb, cause);
        }
        diskFailure = "the spool cannot be " + verb + " (" + cause + ")";
    }

    private boolean isInFlight(Held batch) {
        return flight != null && batch.end() <= flight.to();
    }

    private void answerUpTo(long position) {
        while (!held.isEmpty() && held.element().end() <= position) {
            held.remove().answer().complete(null);
        }
    }

    private long waitingBytes() {
        return spool.end() - Math.max(spool.start(), watch.progress.logged());
    }

    private boolean isFull() {
        return waitingBytes() >= limit;
    }

    private String fullness() {
        return "the spool has reached its limit of " + limit
                + " bytes that wait for the log (meerkat.receiver.spool-size)";
    }

    private void report() {
        String refusal = isFull() ? fullness() : diskFailure;
        backlog = new SpoolStatus(waitingBytes(), spool.end() - spool.start(), damaged, !live, refusal);
    }
}
