package io.meerkat.receiver.clock;

import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.Topic;
import io.meerkat.model.event.Reading;
import io.meerkat.model.message.LogRecord.EventBatch;
import io.meerkat.model.message.LogRecord.Tick;
import io.meerkat.model.message.Stamp;
import io.meerkat.support.messaging.Followers;
import io.meerkat.support.messaging.Publisher;
import io.meerkat.support.web.ApiException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/**
 * The only way by which events and time enter the log. One thread stamps and publishes, so stamps and sequence numbers
 * are in the log's order. It waits for each message to be stored, and what arrives meanwhile shares the next one.
 */
@Component
public final class Clock implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(Clock.class);

    private final String id = HexFormat.of().toHexDigits(new SecureRandom().nextLong());
    private final long startNanos = System.nanoTime();
    private final Publisher publisher;
    private final Duration tick;
    private final Intake intake;
    private final Counter accepted;
    private final Counter wrongClocks;
    private final CompletableFuture<Void> finished = new CompletableFuture<>();
    private volatile boolean running;
    private long nextSequence;

    @Autowired
    Clock(Publisher publisher, ClockSettings settings, MeterRegistry meters) {
        this(publisher, settings.tick(), settings.queueSize().toBytes(), meters);
    }

    Clock(Publisher publisher, Duration tick, long queueBytes, MeterRegistry meters) {
        this.publisher = publisher;
        this.tick = tick;
        this.intake = new Intake(queueBytes);
        this.accepted = Counter.builder("meerkat.receiver.events.accepted")
                .description("Events stored in the log")
                .register(meters);
        this.wrongClocks = Counter.builder("meerkat.receiver.events.wrong.clock")
                .description("Accepted events whose device time was before 2000 or over five minutes ahead")
                .register(meters);
        Gauge.builder("meerkat.receiver.queue", intake, Intake::bytes)
                .description("Encoded events that wait to be stored")
                .baseUnit("bytes")
                .register(meters);
    }

    /** Returns once the events are stored. Throws what makes a 429 or 503 if they are not, or not known to be. */
    public void append(Submission submission) {
        if (submission.size() > 0) {
            intake.add(submission);
            Publisher.confirm(submission.stored());
        }
    }

    private void run() {
        try {
            for (List<Submission> group; (group = intake.nextGroup(tick)) != null; ) {
                publish(group);
            }
        } catch (InterruptedException e) {
            LOG.error("The clock was interrupted, and accepts no more events", e);
        } finally {
            intake.close();
            intake.failAll(ApiException.unavailable("the receiver is stopping"));
            finished.complete(null);
        }
    }

    private void publish(List<Submission> group) {
        try {
            if (group.isEmpty()) {
                publisher.publishAndConfirm(Topic.LOG, new Tick(stamp()));
            } else {
                store(group);
            }
        } catch (BusUnavailableException e) {
            // Those still waiting hear at once, rather than each after a timeout of its own.
            intake.failAll(e);
            group.forEach(submission -> submission.stored().completeExceptionally(e));
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.error("Cannot append to the log", e);
            group.forEach(submission -> submission.stored().completeExceptionally(e));
        }
    }

    private void store(List<Submission> group) {
        List<Reading> readings = new ArrayList<>();
        group.forEach(submission -> readings.addAll(submission.readings()));
        var batch = new EventBatch(stamp(), nextSequence, readings, group.get(0).actions());
        // Used up even if publishing fails, because the batch may still turn up in the log.
        nextSequence += readings.size();
        publisher.publishAndConfirm(Topic.LOG, batch);

        long received = batch.stamp().wall();
        accepted.increment(readings.size());
        wrongClocks.increment((double) readings.stream()
                .filter(reading -> reading.hasWrongClock(received))
                .count());
        group.forEach(submission -> submission.stored().complete(null));
    }

    /** Lists no inputs: one that is posted to has no connection that could be up or down. */
    private Stamp stamp() {
        return new Stamp(
                id,
                System.currentTimeMillis(),
                TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos),
                List.of());
    }

    @Override
    public void start() {
        running = true;
        var thread = new Thread(this::run, "receiver-clock");
        thread.setDaemon(true);
        thread.start();
    }

    /** Stores what is waiting first. */
    @Override
    public void stop() {
        intake.close();
        if (running) {
            finished.join();
        }
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Runs from before the port opens until after the last request. */
    @Override
    public int getPhase() {
        return Followers.PHASE + 1;
    }
}
