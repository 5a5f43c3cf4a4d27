package io.meerkat.forwarder.sinks;

import io.meerkat.host.Host;
import io.meerkat.messages.HistoryPosition;
import io.meerkat.messages.SinkState;
import io.meerkat.messages.Trouble;
import io.meerkat.replication.trouble.TroubleReporter;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Raises an alarm for each sink that has been failing for a minute, at the same composite event or at repeating the active alarms. Not thread-safe. */
public final class StuckSinks {
    /** A target that restarts is back sooner, and is no cause for an alarm. */
    private static final long PATIENCE_MILLIS = Duration.ofMinutes(1).toMillis();

    private static final long EVERY_MILLIS = 1_000;

    private record Failing(HistoryPosition at, boolean repeats, long since) {}

    private final Sinks sinks;
    private final Host host;
    private final TroubleReporter troubles;
    private Map<String, Failing> failing = Map.of();

    public StuckSinks(Sinks sinks, Host host, TroubleReporter troubles) {
        this.sinks = sinks;
        this.host = host;
        this.troubles = troubles;
    }

    /** Raises and clears the alarms, and returns how many milliseconds may pass before the next call. */
    public long review() {
        if (!sinks.isCurrent()) {
            return EVERY_MILLIS;
        }
        Map<String, Failing> now = new HashMap<>();
        for (SinkState sink : sinks.failingStates()) {
            Failing before = failing.get(sink.name());
            boolean repeats = sink.failedRepeat() != null;
            // A sink that fails at its repeats still moves past the events that are not for it.
            boolean goesOn = before != null && (before.at().equals(sink.passed()) || (repeats && before.repeats()));
            var current =
                    new Failing(sink.passed(), repeats, before != null && goesOn ? before.since() : host.elapsed());
            now.put(sink.name(), current);
            if (host.elapsed() - current.since() >= PATIENCE_MILLIS) {
                troubles.begin(Trouble.Kind.SINK_STUCK, sink.name(), describe(sink));
            }
        }
        failing.forEach((name, before) -> {
            Failing current = now.get(name);
            if (current == null || current.since() != before.since()) {
                troubles.end(Trouble.Kind.SINK_STUCK, name);
            }
        });
        failing = now;
        return EVERY_MILLIS;
    }

    private static String describe(SinkState sink) {
        SinkState.Failure last = sink.failures() > 0 ? sink.lastFailure() : sink.failedRepeat();
        return "the sink '" + sink.name() + "' has been stuck for a minute"
                + (last == null ? "" : ": " + last.reason());
    }
}
