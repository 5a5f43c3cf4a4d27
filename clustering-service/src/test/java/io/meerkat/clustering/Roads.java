package io.meerkat.clustering;

import io.meerkat.model.Times;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Models and simulated traffic for tests. A model learns from the type of its own name. */
public final class Roads {
    public static final long QUARTER = 15 * 60_000;
    public static final long START = Times.parse("2024-01-01T00:00:00Z");
    public static final long WALL = Times.parse("2024-06-01T00:00:00Z");

    private Roads() {}

    /** {@code properties} is JSON with single quotes, and may override the defaults. */
    public static String model(String name, String properties) {
        return "{'kind':'model','name':'%s','type':'%s','features':['speed']%s}"
                .formatted(name, name, properties.isEmpty() ? "" : "," + properties)
                .replace('\'', '"');
    }

    public static Definition definition(String name, String properties) {
        return Definition.parse(Json.parse(model(name, properties)));
    }

    /** A reading for each quarter of an hour from the {@code first} on, of which one in four is slow. */
    public static List<Reading> readings(String type, String source, int first, int count, double slow, double fast) {
        return IntStream.range(first, first + count)
                .mapToObj(i -> new Reading(
                        null, type, source, START + i * QUARTER, Fields.of(Map.of("speed", i % 4 == 0 ? slow : fast))))
                .toList();
    }

    public static String jsonLines(List<Reading> readings) {
        return readings.stream()
                .map(reading -> Json.write(Map.of(
                        "type", reading.type(),
                        "source", reading.source(),
                        "time", Times.format(reading.time()),
                        "data", reading.data())))
                .collect(Collectors.joining("\n"));
    }
}
