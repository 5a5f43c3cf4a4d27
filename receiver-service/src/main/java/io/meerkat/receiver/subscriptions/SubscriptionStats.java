package io.meerkat.receiver.subscriptions;

import io.meerkat.connectors.core.ConnectionLog;
import io.meerkat.host.Host;
import io.meerkat.host.LogLimit;
import io.meerkat.receiver.rejections.Rejection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts one subscription's messages and tracks its connection, for its status and the service's log. Thread-safe, and
 * never waits.
 */
final class SubscriptionStats {
    private static final Logger LOG = LoggerFactory.getLogger(SubscriptionStats.class);

    /** A worker that has been quiet for this long is waiting for a server that does not answer. */
    private static final long STALE_MILLIS = 2_000;

    private final String input;
    private final Host host;
    private final ConnectionLog connectionLog;
    private final LogLimit rejectionLines;

    private boolean connected;
    private long reportedAt;
    private @Nullable String problem;
    private SubscriptionStatus.@Nullable Fault lastError;
    private long messages;
    private long events;
    private long rejected;
    private long ignored;
    private long lastMessage;
    private @Nullable Rejection lastRejected;
    private List<String> warnings = List.of();
    private List<String> serverWarnings = List.of();

    SubscriptionStats(String input, Host host) {
        this.input = input;
        this.host = host;
        this.connectionLog = new ConnectionLog(LOG, "Input '" + input + "'", host);
        this.rejectionLines = new LogLimit(host, Duration.ofMinutes(1));
    }

    /** Returns whether it has become connected, or has ceased to be. A problem is shown until it is connected again. */
    synchronized boolean report(boolean nowConnected, @Nullable String newProblem) {
        if (newProblem != null && !Objects.equals(newProblem, problem)) {
            lastError = new SubscriptionStatus.Fault(Instant.ofEpochMilli(host.wall()), newProblem);
        }
        boolean changed = nowConnected != connected;
        problem = nowConnected || newProblem != null ? newProblem : problem;
        connected = nowConnected;
        reportedAt = host.elapsed();
        connectionLog.report(connected, problem);
        return changed;
    }

    synchronized void warnOfServer(List<String> now) {
        serverWarnings = now;
    }

    synchronized void count(MessageBatch batch) {
        messages += batch.messages();
        events += batch.submission.size();
        ignored += batch.ignored;
        lastMessage = host.wall();
        warnings = batch.warnings.isEmpty() ? warnings : batch.warnings;
    }

    /** The list of rejected messages ends with the process, so the log has them too, up to a rate. */
    synchronized void count(Rejection rejection) {
        rejected++;
        lastRejected = rejection;
        if (rejectionLines.allows()) {
            LOG.warn(
                    "Input '{}' set aside a message from {} ({} so far): {}; it starts: {}",
                    input,
                    rejection.origin(),
                    rejected,
                    rejection.reason(),
                    rejection.excerpt());
        }
    }

    synchronized boolean isConnected() {
        return connected && host.elapsed() - reportedAt < STALE_MILLIS;
    }

    synchronized SubscriptionStatus status(String receiver) {
        boolean failed = !connected && problem != null;
        return new SubscriptionStatus(
                input,
                isConnected()
                        ? SubscriptionStatus.State.CONNECTED
                        : failed ? SubscriptionStatus.State.DOWN : SubscriptionStatus.State.CONNECTING,
                receiver,
                problem,
                lastError,
                messages,
                events,
                rejected,
                ignored,
                messages == 0 ? null : Instant.ofEpochMilli(lastMessage),
                lastRejected,
                Stream.concat(serverWarnings.stream(), warnings.stream()).toList());
    }
}
