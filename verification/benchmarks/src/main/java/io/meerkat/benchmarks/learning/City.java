package io.meerkat.benchmarks.learning;

import io.meerkat.benchmarks.Draws;
import io.meerkat.learning.Fit;
import io.meerkat.learning.Learner;
import io.meerkat.learning.ThresholdBook;
import io.meerkat.model.Times;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import io.meerkat.model.value.Json;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** Simulated roads that report flow and speed every quarter of an hour. Four periods cover all hours, so every reading is kept. */
final class City {
    static final int QUARTERS = 30 * 96;

    private static final long START = Times.parse("2026-04-01T00:00:00+02:00");
    private static final List<String> FIELDS = List.of("flow", "speed");
    private static final ModelDefinition MODEL = (ModelDefinition) Definition.parse(Json.parse("""
            {"kind": "model", "name": "city", "type": "traffic", "features": ["flow", "speed"], "zone": "Europe/Madrid",
             "contexts": [
               {"name": "night", "to": "06:00"}, {"name": "morning", "from": "06:00", "to": "12:00"},
               {"name": "afternoon", "from": "12:00", "to": "18:00"}, {"name": "evening", "from": "18:00"}]}"""));

    private final ThresholdBook book = new ThresholdBook(new Learner(MODEL));

    /** Gives the model 30 days of history. Every other road never jams, which is the harder case for k-means. */
    City(int roads) {
        Draws draws = new Draws(1);
        List<String> names =
                IntStream.range(0, roads).mapToObj(road -> "road-" + road).toList();
        for (int quarter = 0; quarter < QUARTERS; quarter++) {
            long time = START + quarter * 900_000L;
            for (int road = 0; road < roads; road++) {
                boolean jammed = road % 2 == 0 && draws.below(6) == 0;
                double flow = (jammed ? 200 : 700) + draws.below(300) + draws.below(300);
                double speed = ((jammed ? 1000 : 6000 + road % 4000) + draws.below(1500) + draws.below(1500)) / 100.0;
                Fields data = Fields.of(FIELDS, new Object[] {flow, speed});
                book.learner().remember(new Event("city", 0, null, "traffic", names.get(road), time, time, data));
            }
        }
    }

    /** How many keys and contexts have thresholds. */
    int inForce() {
        return book.current().size();
    }

    List<Fit> fit() {
        List<Fit> fits = book.learner().fitAll();
        book.fitted(fits, OptionalLong.empty());
        return fits;
    }
}
