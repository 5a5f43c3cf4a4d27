package io.meerkat.learning;

import io.meerkat.model.Times;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import io.meerkat.model.value.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Models and simulated readings for tests. */
final class Sensors {
    static final long MINUTE = 60_000;
    static final long QUARTER = 15 * MINUTE;
    static final long DAY = 96 * QUARTER;
    static final long MONDAY = Times.parse("2026-01-05T00:00:00Z");

    private Sensors() {}

    /** A model of speed. {@code properties} is JSON with single quotes, and may override the defaults. */
    static ModelDefinition model(String properties) {
        String json = "{'kind':'model','name':'road','type':'traffic','features':['speed']"
                + (properties.isEmpty() ? "" : "," + properties) + "}";
        return (ModelDefinition) Definition.parse(Json.parse(json.replace('\'', '"')));
    }

    static Event event(String source, long time, Map<String, ?> data) {
        return new Event("test", 0, null, "traffic", source, time, time, Fields.of(data));
    }

    static Event speed(String source, long time, double speed) {
        return event(source, time, Map.of("speed", speed));
    }

    /** A reading from sensor "a" every quarter of an hour. */
    static List<Event> series(long from, int count, IntToDoubleFunction speed) {
        return IntStream.range(0, count)
                .mapToObj(i -> speed("a", from + i * QUARTER, speed.applyAsDouble(i)))
                .toList();
    }

    /** One reading in four is slow. */
    static IntToDoubleFunction twoStates(double slow, double fast) {
        return i -> i % 4 == 0 ? slow : fast;
    }

    static Learner trained(String properties, List<Event> history) {
        Learner learner = new Learner(model(properties));
        history.forEach(learner::remember);
        learner.fitAll();
        return learner;
    }

    /** Plays events at their own times, as a backtest does. */
    static List<Fit> play(Learner learner, List<Event> events) {
        List<Fit> fits = new ArrayList<>();
        events.forEach(event -> fits.addAll(learner.observe(event, event.time())));
        return fits;
    }

    static byte[] stored(Learner learner) throws IOException {
        var bytes = new ByteArrayOutputStream();
        learner.writeTo(new DataOutputStream(bytes));
        return bytes.toByteArray();
    }

    static Learner restored(ModelDefinition model, byte[] stored) throws IOException {
        return Learner.readFrom(model, new DataInputStream(new ByteArrayInputStream(stored)));
    }
}
