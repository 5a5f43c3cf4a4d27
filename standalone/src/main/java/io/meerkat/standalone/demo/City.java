package io.meerkat.standalone.demo;

import java.time.LocalDate;
import java.util.List;
import java.util.Map;

/** Akbar et al.'s city traffic: thresholds are learned from one week, and must follow the rain in the next. */
final class City {
    private static final String MODEL = "road";

    private final Stage stage;
    private final Roads roads;

    City(Stage stage, String suffix, LocalDate today) {
        this.stage = stage;
        this.roads = new Roads(suffix, today);
    }

    void play() {
        stage.begin("City traffic: thresholds are learned for each road and period, and follow the weather");
        roads.names().forEach(road -> stage.narrator().follow(road, Roads.ZONE));
        stage.narrator().followModel(MODEL);
        List<Roads.Stretch> past = roads.week(0);
        List<Map<String, Object>> history =
                past.stream().flatMap(stretch -> stretch.readings().stream()).toList();
        stage.tell(
                clock(past.get(0)),
                "a dry week on " + String.join(" and ", roads.names()) + " is uploaded as history: " + history.size()
                        + " readings of km/h and vehicles an hour");
        stage.teach(MODEL, history);
        List<Roads.Stretch> live = roads.week(1);
        stage.tell(clock(live.get(0)), "the next week's readings arrive live");
        boolean raining = false;
        for (Roads.Stretch stretch : live) {
            if (stretch.raining() && !raining) {
                stage.tell(clock(stretch), "rain sets in on " + roads.rainsOn() + ", and all its traffic slows");
            }
            raining = stretch.raining();
            stage.send(stretch.readings());
        }
    }

    private static String clock(Roads.Stretch stretch) {
        return Narrator.clock(stretch.start().toInstant(), Roads.ZONE);
    }
}
