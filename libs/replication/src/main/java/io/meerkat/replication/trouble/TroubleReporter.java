package io.meerkat.replication.trouble;

import io.meerkat.bus.Topic;
import io.meerkat.host.Worker;
import io.meerkat.messages.Trouble;
import io.meerkat.messages.Wire;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.RetryingPublisher;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports this process's troubles in three places: as a warning in its output, among its problems in health, and in the
 * log, where deciders raise them as Meerkat's own alarms. A trouble that comes and goes while the broker is away, or
 * during an upgrade, is reported afterwards. Thread-safe, and no method waits.
 */
public final class TroubleReporter {
    private static final Logger LOG = LoggerFactory.getLogger(TroubleReporter.class);
    private static final long LOSS_MILLIS = Duration.ofMinutes(10).toMillis();
    private static final long RENEW_MILLIS = Duration.ofMinutes(1).toMillis();

    /** For how long the alarm of a standing trouble outlives a process that dies. */
    private static final long LAPSE_MILLIS = 3 * RENEW_MILLIS;

    private static final long STEP_MILLIS = 1_000;
    private static final long UNTIL_ENDED = Long.MAX_VALUE;
    private static final int LONGEST_MESSAGE = 1_000;
    private static final int MOST_PROBLEMS = 10;

    private record Cause(Trouble.Kind kind, String key) {}

    private static final class Entry {
        String message = "";
        long until = Long.MIN_VALUE;

        /** Whether the last report raised the alarm. */
        boolean raised;

        /** Whether the last report cleared it. Before the first report, neither is true. */
        boolean cleared;

        long nextReportAt;

        CompletableFuture<Void> reported = CompletableFuture.completedFuture(null);
    }

    private final Replica replica;
    private final RetryingPublisher publisher;
    private final Worker worker;
    private final Map<Cause, Entry> entries = new LinkedHashMap<>();

    public TroubleReporter(Replica replica, Followers followers) {
        this.replica = replica;
        this.publisher = followers.retryingPublisher();
        this.worker = replica.host().worker("troubles", this::step);
        replica.contribute(draft -> draft.problems().addAll(problems()));
        followers.runBeside(worker);
    }

    /** A trouble that stands until it is {@link #end ended}. While it does, saying so again changes nothing. */
    public void begin(Trouble.Kind kind, String key, String message) {
        keep(new Cause(kind, key), message, UNTIL_ENDED);
    }

    /** A loss, which ends by itself ten minutes after it last happened. It keeps the first one's message. */
    public void note(Trouble.Kind kind, String key, String message) {
        keep(new Cause(kind, key), message, now() + LOSS_MILLIS);
    }

    /** Does nothing if there is no such trouble. */
    public synchronized void end(Trouble.Kind kind, String key) {
        Entry entry = entries.get(new Cause(kind, key));
        if (entry != null && entry.until > now()) {
            entry.until = Long.MIN_VALUE;
            worker.wake();
        }
    }

    /** The oldest of the present troubles, in words for an operator. */
    public synchronized List<String> problems() {
        long now = now();
        // A model without thresholds is worth knowing about, but nothing is wrong with this process.
        return entries.entrySet().stream()
                .filter(each -> each.getKey().kind() != Trouble.Kind.NO_THRESHOLD)
                .map(Map.Entry::getValue)
                .filter(entry -> entry.until > now)
                .limit(MOST_PROBLEMS)
                .map(entry -> entry.message)
                .toList();
    }

    private void keep(Cause cause, String message, long until) {
        boolean fresh;
        synchronized (this) {
            Entry entry = entries.computeIfAbsent(cause, unused -> new Entry());
            fresh = entry.until <= now();
            entry.until = Math.max(entry.until, until);
            if (fresh) {
                entry.message = message.substring(0, Math.min(message.length(), LONGEST_MESSAGE));
            }
        }
        if (fresh) {
            LOG.warn("{}", message);
            worker.wake();
        }
    }

    private synchronized long step() {
        long now = now();
        if (!isUpgradeUnderWay()) {
            entries.entrySet().removeIf(each -> advance(each.getKey(), each.getValue(), now));
        }
        return entries.isEmpty() ? Long.MAX_VALUE : STEP_MILLIS;
    }

    /**
     * Nobody chooses when a trouble comes, and a peer of an earlier release stops reading the log at one that it does not
     * know. So one failed action could halt the site. A process that has only just started must assume such a peer.
     */
    private boolean isUpgradeUnderWay() {
        return !replica.isSettled() || replica.peers().stream().anyMatch(peer -> peer.generation() < Wire.GENERATION);
    }

    /** Sends the entry's next report if one is due. Returns true once the log has been told that the trouble is over. */
    private boolean advance(Cause cause, Entry entry, long now) {
        boolean over = entry.until <= now;
        if (!entry.reported.isDone()) {
            return false;
        }
        if (over && entry.cleared) {
            return true;
        }
        if (over && entry.raised) {
            send(cause, entry, 0);
        } else if (!entry.raised || now >= entry.nextReportAt) {
            entry.nextReportAt = now + RENEW_MILLIS;
            send(cause, entry, over || entry.until == UNTIL_ENDED ? LAPSE_MILLIS : lossMillis(entry, now));
        }
        return false;
    }

    /** A loss may happen again just before its end, so its report always outlasts the next renewal. */
    private static long lossMillis(Entry entry, long now) {
        return Math.max(entry.until - now, LAPSE_MILLIS);
    }

    private void send(Cause cause, Entry entry, long millis) {
        entry.raised = millis > 0;
        entry.cleared = !entry.raised;
        entry.reported = worker.wokenBy(publisher.publish(
                Topic.LOG, new Trouble(replica.id(), cause.kind(), cause.key(), entry.message, millis)));
    }

    private long now() {
        return replica.host().elapsed();
    }
}
