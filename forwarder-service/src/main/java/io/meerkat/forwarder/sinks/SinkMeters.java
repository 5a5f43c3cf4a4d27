package io.meerkat.forwarder.sinks;

import io.meerkat.replication.following.Followers;
import io.meerkat.service.metrics.Gauges;
import io.meerkat.service.metrics.NamedCounters;
import io.meerkat.service.metrics.Names;
import io.meerkat.service.metrics.Sampler;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Each sink's status, which is the same at every replica. */
@Component
final class SinkMeters {
    private final Sinks sinks;
    private final Gauges lag;
    private final Gauges deadLetters;
    private final Gauges failures;
    private final NamedCounters delivered;

    /** Null while the replica catches up, since what it learns of then was delivered long ago. */
    private @Nullable Map<String, SinkStatus> last;

    SinkMeters(Sinks sinks, Followers followers, MeterRegistry meters) {
        this.sinks = sinks;
        lag = new Gauges(meters, "meerkat.sink.lag", "Composite events that the sink has yet to get");
        deadLetters = new Gauges(meters, "meerkat.sink.dead.letters", "Composite events that the sink has set aside");
        failures = new Gauges(meters, "meerkat.sink.failed.attempts", "Failed attempts since the sink's last success");
        delivered = new NamedCounters(meters, "meerkat.sink.delivered", "Composite events that the sink got", "sink");
        Sampler.start("sinks", followers, meters, this::look);
    }

    private boolean look() {
        boolean current = sinks.isCurrent();
        Map<String, SinkStatus> now = new HashMap<>();
        sinks.defined().forEach(entry -> now.put(SinkStates.keyOf(entry), sinks.status(entry)));
        Collection<SinkStatus> all = now.values();
        var names = new Names(all.stream().map(SinkStatus::name).toList());
        Function<SinkStatus, Tags> label = sink -> Tags.of("sink", names.label(sink.name()));
        lag.set(all, label, sink -> (double) sink.lag());
        deadLetters.set(all, label, SinkStatus::deadLetters);
        failures.set(all, label, SinkStatus::failures);
        delivered.follow(names);
        Map<String, SinkStatus> earlier = last;
        if (earlier != null && current) {
            now.forEach((key, sink) -> {
                SinkStatus before = earlier.get(key);
                delivered.add(sink.name(), Math.max(0, sink.delivered() - (before == null ? 0 : before.delivered())));
            });
        }
        last = current ? now : null;
        return true;
    }
}
