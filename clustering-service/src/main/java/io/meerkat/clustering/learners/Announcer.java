package io.meerkat.clustering.learners;

import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.Topic;
import io.meerkat.model.message.LogRecord.Thresholds;
import io.meerkat.support.messaging.Publisher;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes the thresholds that the deciders are owed, in rounds on one thread. Each round is read back before the next
 * begins, and takes the newest values, so a backlog of fits costs one record. Thread-safe.
 */
final class Announcer {
    private static final Logger LOG = LoggerFactory.getLogger(Announcer.class);
    private static final long RETRY_SECONDS = 1;

    private final Learning learning;
    private final Publisher publisher;
    private final Markers markers;
    private final AtomicBoolean roundQueued = new AtomicBoolean();
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(work -> {
        var announcer = new Thread(work, "clustering-announcer");
        announcer.setDaemon(true);
        return announcer;
    });

    /** Sent, or perhaps sent, and not known to have been read back. Only the announcer's thread touches it. */
    private final Set<Thresholds> unconfirmed = new LinkedHashSet<>();

    private volatile boolean open;

    Announcer(Learning learning, Publisher publisher, Markers markers) {
        this.learning = learning;
        this.publisher = publisher;
        this.markers = markers;
    }

    /** To be called once the log has been caught up with. Until then, what is owed may be older than what it holds. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing escapes tryRound.
    void open() {
        open = true;
        thread.scheduleWithFixedDelay(this::tryRound, 0, RETRY_SECONDS, TimeUnit.SECONDS);
    }

    /** Starts a round soon if anything is owed. Does not block. */
    void nudge() {
        if (open && !roundQueued.get() && learning.owes() && roundQueued.compareAndSet(false, true)) {
            thread.execute(this::tryRound);
        }
    }

    /** Returns once all that is owed now is in the log, or throws {@link BusUnavailableException}. */
    void announce(Duration patience) {
        if (!open) {
            throw new BusUnavailableException("this replica has not caught up with the log yet", null);
        }
        if (learning.owes()) {
            Markers.await(thread.submit(this::round), patience);
        }
    }

    void close() {
        open = false;
        thread.shutdownNow();
    }

    private void tryRound() {
        roundQueued.set(false);
        try {
            round();
        } catch (BusUnavailableException e) {
            LOG.debug("Thresholds wait for the broker: {}", e.getMessage());
        } catch (RuntimeException | Error e) {
            LOG.error("Thresholds could not be published, and will be tried again", e);
        }
    }

    private void round() {
        confirm();
        List<Thresholds> due = learning.due();
        for (Thresholds record : due) {
            unconfirmed.add(record);
            publisher.publishAndConfirm(Topic.LOG, record);
        }
        confirm();
    }

    private void confirm() {
        if (!unconfirmed.isEmpty()) {
            markers.awaitReadBack();
            unconfirmed.forEach(learning::audit);
            unconfirmed.clear();
        }
    }
}
