package io.meerkat.service.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** The series of one gauge, as a {@link Sampler} last found them. One thread sets them, and any may read. */
public final class Gauges {
    private final MultiGauge series;
    private volatile Map<Tags, Double> values = Map.of();

    public Gauges(MeterRegistry meters, String name, String description) {
        series = MultiGauge.builder(name).description(description).register(meters);
    }

    public void set(double value) {
        set(Map.of(Tags.empty(), value));
    }

    /** Items with equal labels are added up. A series that no item has any more is removed. */
    public <T> void set(Collection<T> items, Function<T, Tags> labels, ToDoubleFunction<T> value) {
        set(items.stream().collect(Collectors.groupingBy(labels, Collectors.summingDouble(value))));
    }

    private void set(Map<Tags, Double> next) {
        boolean sameSeries = next.keySet().equals(values.keySet());
        values = next;
        if (!sameSeries) {
            series.register(next.keySet().stream()
                    .map(tags -> MultiGauge.Row.of(tags, () -> values.getOrDefault(tags, Double.NaN)))
                    .toList());
        }
    }
}
