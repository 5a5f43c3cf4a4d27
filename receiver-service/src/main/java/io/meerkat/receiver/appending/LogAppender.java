package io.meerkat.receiver.appending;

import io.meerkat.bus.Bus;
import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.model.event.Reading;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Lease;
import io.meerkat.replication.following.Publisher;
import io.meerkat.web.ApiException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;

/**
 * The only way by which events and time enter the log. One worker stamps and sends, so stamps and sequence numbers are in
 * order. It runs for as long as the followers do. Thread-safe.
 */
public final class LogAppender implements AutoCloseable {
    /** The name of the receivers' lease. */
    public static final String LEASE = "receiver";

    private static final Logger LOG = LoggerFactory.getLogger(LogAppender.class);

    /** Nothing announces the start or the end of an outage. */
    private static final long LOOK_EVERY_MILLIS = 250;

    /**
     * A batch costs a flush, and wakes the broker and every service. So once this many small requests have shared one, the
     * next are gathered for a moment. A lone sender is never held up.
     */
    private static final int CROWD = 3;

    private static final long GATHER_MILLIS = 8;

    /** So many share a batch's cost well enough. Senders that wait for their answers would only be slowed by more. */
    static final int GATHERED = 32;

    private final Stamper stamper;
    private final long tickMillis;
    private final SubmissionQueue queue;
    private final BackPressure backPressure;
    private final Worker worker;
    private final BatchSender sender;
    private final Counter accepted;
    private final Counter wrongClocks;
    private long nextSequence;
    private long tickAt;
    private long gatherUntil;

    /** {@code spool} is a folder of its own, and is not used if the replica is alone. */
    public LogAppender(
            Host host,
            Followers followers,
            Replica replica,
            Bus bus,
            Path spool,
            ReceiverSettings settings,
            BackPressure backPressure,
            MeterRegistry meters) {
        this.stamper = new Stamper(replica.id(), host);
        this.gatherUntil = stamper.now();
        this.tickMillis = settings.tick().toMillis();
        this.queue = new SubmissionQueue(settings.queueSize().toBytes());
        this.backPressure = backPressure;
        this.accepted = Counter.builder("meerkat.receiver.events.accepted")
                .description("Events that were answered with 202, or acknowledged to a server")
                .register(meters);
        this.wrongClocks = Counter.builder("meerkat.receiver.events.wrong.clock")
                .description("Accepted events whose device time was before 2000 or over five minutes ahead")
                .register(meters);
        this.worker = host.worker("receiver-clock", this::step);
        this.sender = replica.isAlone()
                ? new DirectSender(bus, worker)
                : new SpoolingSender(followers, bus, spool, settings, backPressure, stamper, worker);
        measure(meters, "queue", "Encoded events that wait to be stored", queue::bytes);
        measure(
                meters,
                "spool.backlog",
                "Accepted, and not yet seen in the log",
                () -> backlog().bytes());
        measure(
                meters,
                "spool.kept",
                "All that the spool holds",
                () -> backlog().keptBytes());
        measure(
                meters,
                "spool.damaged",
                "Found unreadable in the spool",
                () -> backlog().damagedBytes());
        measure(meters, "spool.limit", "How much may wait in the spool for the log", settings.spoolSize()::toBytes);
        replica.watch(() -> backlog().problem());
        replica.watch(() -> failure().map(failure -> "the receiver's clock keeps failing: " + failure));
        followers.runBeside(worker);
    }

    private static void measure(MeterRegistry meters, String name, String description, Supplier<Number> bytes) {
        Gauge.builder("meerkat.receiver." + name, bytes)
                .description(description)
                .baseUnit("bytes")
                .register(meters);
    }

    /**
     * Never waits. The result completes when the answer is 202, or fails with what makes a 429 or 503. After a 429, the
     * submission is untouched and can be submitted again.
     */
    public CompletableFuture<Void> submit(Submission submission) {
        if (submission.size() == 0) {
            return CompletableFuture.completedFuture(null);
        }
        if (!backPressure.admits(submission.bytes())) {
            stamper.tellOfSlowing();
            return CompletableFuture.failedFuture(
                    new ApiException(HttpStatus.TOO_MANY_REQUESTS, BackPressure.REASON + "; none was accepted"));
        }
        try {
            queue.add(submission);
        } catch (ApiException e) {
            return CompletableFuture.failedFuture(e);
        }
        worker.wake();
        return submission.stored();
    }

    /** Waits for {@link #submit}, and throws its failure unwrapped. */
    public void append(Submission submission) {
        Publisher.confirm(submit(submission));
    }

    /** Sets what stamps say of the inputs with a subscription: those that this receiver has connected, and the rest. */
    public void tellOfInputs(List<String> connected, List<String> awaited) {
        stamper.tellOfInputs(connected, awaited);
    }

    /** Sets what stamps say of the inputs that reject all they get. The map must not change afterwards. */
    public void tellOfRejecting(Map<String, String> reasons) {
        stamper.tellOfRejecting(reasons);
    }

    /**
     * The lease for work that only one receiver may do, or empty if there can be no other receiver. Its user must say
     * when it is wanted.
     */
    public Optional<Lease> lease() {
        return sender.lease();
    }

    public SpoolStatus backlog() {
        return sender.backlog();
    }

    Optional<String> failure() {
        return worker.failure();
    }

    private long step() {
        sender.step();
        if (!sender.isFree()) {
            return LOOK_EVERY_MILLIS;
        }
        long gathering = gatherUntil - stamper.now();
        if (gathering > 0 && queue.size() < GATHERED && queue.bytes() < SubmissionQueue.GROUP_BYTES / 4) {
            return gathering;
        }
        List<Submission> group = queue.nextGroup();
        if (!group.isEmpty()) {
            gatherUntil = stamper.now() + (group.size() >= CROWD ? GATHER_MILLIS : 0);
            store(group);
        }
        if (sender.isFree() && (stamper.now() >= tickAt || sender.wantsTick())) {
            var unused = take(new EventBatch(stamper.stamp(), nextSequence, List.of(), true));
        }
        return !group.isEmpty() ? 0 : Math.max(0, Math.min(LOOK_EVERY_MILLIS, tickAt - stamper.now()));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to each submission's own future.
    private void store(List<Submission> group) {
        List<Reading> readings = new ArrayList<>();
        group.forEach(submission -> readings.addAll(submission.readings()));
        var batch = new EventBatch(
                stamper.stamp(),
                nextSequence,
                readings,
                group.get(0).actions(),
                group.get(0).via(),
                group.get(0).preview());
        int count = readings.size();
        long wrong = readings.stream()
                .filter(reading -> reading.hasWrongClock(batch.stamp().wall()))
                .count();
        // Only these are kept until the answer, and not the events.
        List<CompletableFuture<Void>> answers =
                group.stream().map(Submission::stored).toList();
        take(batch).whenComplete((done, failure) -> {
            if (failure == null) {
                accepted.increment(count);
                wrongClocks.increment((double) wrong);
                answers.forEach(answer -> answer.complete(null));
            } else {
                answers.forEach(answer -> answer.completeExceptionally(failure));
            }
        });
    }

    private CompletableFuture<Void> take(EventBatch batch) {
        CompletableFuture<Void> result;
        try {
            result = sender.take(batch);
        } catch (ApiException refusal) {
            return CompletableFuture.failedFuture(refusal);
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.error("Cannot append to the log", e);
            result = CompletableFuture.failedFuture(e);
        }
        // Used up even after a failure, because the batch may still turn up in the log.
        nextSequence += batch.readings().size();
        tickAt = batch.stamp().elapsed() + tickMillis;
        return result;
    }

    /** Answers every request that is still open. What the log lacks stays in the spool for the next start. */
    @Override
    public void close() {
        worker.close();
        queue.close();
        sender.close();
    }
}
