package io.meerkat.forwarder.sinks;

import io.meerkat.bus.Topic;
import io.meerkat.connectors.core.Caller;
import io.meerkat.forwarder.history.CompositeHistory;
import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import io.meerkat.messages.DeadLetter;
import io.meerkat.messages.SinkMessage;
import io.meerkat.messages.SinkState;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.replication.following.Lease;
import io.meerkat.replication.following.Publisher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Keeps a {@link SinkWorker} for each sink, lets them call while this replica holds the lease, and reports for them. */
public final class Deliveries {
    private static final long IDLE_MILLIS = 1_000;

    /** A takeover repeats what was delivered since the last report. */
    private static final long REPORT_MILLIS = 500;

    private static final int REPORTED_AT_ONCE = 1_000;

    private final Host host;
    private final Publisher publisher;
    private final Lease lease;
    private final Sinks sinks;
    private final SinkStates sinkStates;
    private final CompositeHistory history;
    private final SinkSettings settings;
    private final Worker worker;
    private final SinkCaller caller;
    private final Withdrawals withdrawals;
    private Map<String, SinkWorker> sinkWorkers = Map.of();
    private long reportedAt = -REPORT_MILLIS;
    private @Nullable CompletableFuture<Void> lastReport;

    public Deliveries(
            Host host,
            Publisher publisher,
            Lease lease,
            Sinks sinks,
            SinkStates sinkStates,
            CompositeHistory history,
            Caller caller,
            SinkSettings settings,
            String name) {
        this.host = host;
        this.publisher = publisher;
        this.lease = lease;
        this.sinks = sinks;
        this.sinkStates = sinkStates;
        this.history = history;
        this.settings = settings;
        this.worker = host.worker("forwarder-sinks", this::step);
        this.caller = new SinkCaller(caller, worker, host, name);
        this.withdrawals = sinkStates.withdrawals(host, settings.maxBackoff());
    }

    /** Wake it when the history, a sink's state, a definition or the lease has changed. */
    public Worker worker() {
        return worker;
    }

    /** Lets the calls under way finish and reports them, so that an ordinary stop repeats no delivery. */
    public void stop() {
        worker.closeAndDrain(settings.drain(), this::drain);
    }

    private long step() {
        if (!sinks.isCurrent()) {
            return IDLE_MILLIS / 4;
        }
        sinks.startUnannounced();
        boolean acting = lease.isHeld();
        follow(acting);
        long pause = IDLE_MILLIS;
        for (SinkWorker sinkWorker : sinkWorkers.values()) {
            pause = sinkWorker.followAlarms() ? 0 : pause;
        }
        if (pause > 0) {
            withdrawals.withdraw(() -> acting && lease.mayAct(), caller);
        }
        if (acting) {
            for (SinkWorker sinkWorker : sinkWorkers.values()) {
                pause = Math.min(
                        pause, sinkWorker.deliver(() -> sinks.isNewEnough(sinkWorker.entry()), lease::mayAct, caller));
            }
        }
        long untilReport = reportedAt + REPORT_MILLIS - host.elapsed();
        if (untilReport > 0) {
            return Math.min(pause, untilReport);
        }
        var unused = report();
        return Math.min(pause, REPORT_MILLIS);
    }

    private void follow(boolean acting) {
        Map<String, SinkWorker> now = new LinkedHashMap<>();
        for (Registered entry : sinks.defined()) {
            String key = SinkStates.keyOf(entry);
            sinkStates.find(key).ifPresent(recorded -> {
                SinkWorker known = sinkWorkers.get(key);
                SinkWorker sinkWorker = known != null
                        ? known
                        : new SinkWorker(
                                entry,
                                recorded,
                                history,
                                sinkStates.letters(),
                                sinkStates.standingAlarms(key),
                                host,
                                settings);
                sinkWorker.collect();
                sinkWorker.follow(entry, recorded, acting);
                now.put(key, sinkWorker);
            });
        }
        sinkWorkers = now;
        withdrawals.follow(now);
    }

    /**
     * Publishes each sink's progress. That is repeated until it has been read back, which also covers a report that the
     * stream lost.
     */
    private CompletableFuture<Void> report() {
        Map<String, SinkState> states = new LinkedHashMap<>();
        Map<String, List<DeadLetter>> letters = new HashMap<>();
        for (SinkState state : sinkStates.takeRestatements()) {
            states.put(SinkStates.keyOf(state), state);
            letters.put(
                    SinkStates.keyOf(state),
                    new ArrayList<>(sinkStates.letters().of(SinkStates.keyOf(state))));
        }
        sinkWorkers.forEach((key, sinkWorker) -> sinkWorker.news().ifPresent(news -> {
            states.put(key, news.state());
            letters.computeIfAbsent(key, unused -> new ArrayList<>()).addAll(news.letters());
        }));
        List<CompletableFuture<Void>> sent = new ArrayList<>();
        for (var keys = states.keySet().iterator(); keys.hasNext(); ) {
            List<SinkState> some = new ArrayList<>();
            List<DeadLetter> theirs = new ArrayList<>();
            while (keys.hasNext() && some.size() + theirs.size() < REPORTED_AT_ONCE) {
                String key = keys.next();
                some.add(states.get(key));
                theirs.addAll(letters.getOrDefault(key, List.of()));
            }
            sent.add(publisher.publish(Topic.COMPOSITES, new SinkMessage.Progress(host.newId(), some, theirs)));
            reportedAt = host.elapsed();
        }
        return CompletableFuture.allOf(sent.toArray(CompletableFuture[]::new));
    }

    private boolean drain() {
        sinkWorkers.values().forEach(SinkWorker::collect);
        if (sinkWorkers.values().stream().anyMatch(SinkWorker::isCalling)) {
            // One slow target must not cost the others their last report.
            if (host.elapsed() - reportedAt >= REPORT_MILLIS) {
                var unused = report();
            }
            return false;
        }
        if (lastReport == null) {
            lastReport = report();
        }
        return lastReport.isDone();
    }
}
