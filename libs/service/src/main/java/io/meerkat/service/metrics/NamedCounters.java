package io.meerkat.service.metrics;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A counter for each of some {@link Names}. It exists from its definition on, because Prometheus sees no increase in a
 * series that begins at 1. Thread-safe, and counting never waits.
 */
public final class NamedCounters {
    private final MeterRegistry meters;
    private final String name;
    private final String description;
    private final String label;
    private final Tags tags;
    private volatile Map<String, Counter> counters = Map.of();

    /** {@code tags} are further labels, as name and value, that all of these counters have. */
    public NamedCounters(MeterRegistry meters, String name, String description, String label, String... tags) {
        this.meters = meters;
        this.name = name;
        this.description = description;
        this.label = label;
        this.tags = Tags.of(tags);
        follow(new Names(List.of()));
    }

    public synchronized void follow(Names names) {
        Map<String, Counter> gone = new HashMap<>(counters);
        Map<String, Counter> next = new HashMap<>();
        for (String value : names.labels()) {
            Counter known = gone.remove(value);
            next.put(value, known != null ? known : register(value));
        }
        counters = next;
        gone.values().forEach(meters::remove);
    }

    public void add(String definition, long more) {
        Map<String, Counter> present = counters;
        present.getOrDefault(definition, requireNonNull(present.get(Names.OTHER)))
                .increment((double) more);
    }

    private Counter register(String value) {
        return Counter.builder(name)
                .description(description)
                .tags(tags)
                .tag(label, value)
                .register(meters);
    }
}
