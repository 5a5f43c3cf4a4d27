package io.meerkat.standalone.demo;

import java.time.LocalDate;
import java.util.List;
import java.util.Map;

/**
 * Plays Akbar et al.'s city traffic: thresholds are learned from a dry week, and must adapt to the rain in the next.
 */
final class TrafficScenario {
    private static final String MODEL = "road";

    private final ScenarioDriver driver;
    private final SimulatedRoads roads;

    TrafficScenario(ScenarioDriver driver, String suffix, LocalDate today) {
        this.driver = driver;
        this.roads = new SimulatedRoads(suffix, today);
    }

    void play() {
        driver.begin("City traffic: thresholds are learned for each road and period, and follow the weather");
        roads.names().forEach(road -> driver.narrator().follow(road, SimulatedRoads.ZONE));
        driver.narrator().followModel(MODEL);
        List<SimulatedRoads.Batch> past = roads.week(0);
        List<Map<String, Object>> history =
                past.stream().flatMap(batch -> batch.readings().stream()).toList();
        driver.tell(
                clock(past.get(0)),
                "a dry week on " + String.join(" and ", roads.names()) + " is uploaded as history: " + history.size()
                        + " readings of km/h and vehicles an hour");
        driver.sendHistory(MODEL, history);
        List<SimulatedRoads.Batch> live = roads.week(1);
        driver.tell(clock(live.get(0)), "the next week's readings arrive live");
        boolean raining = false;
        for (SimulatedRoads.Batch batch : live) {
            if (batch.raining() && !raining) {
                driver.tell(clock(batch), "rain sets in on " + roads.rainsOn() + ", and all its traffic slows");
            }
            raining = batch.raining();
            driver.send(batch.readings());
        }
    }

    private static String clock(SimulatedRoads.Batch batch) {
        return Narrator.clock(batch.start().toInstant(), SimulatedRoads.ZONE);
    }
}
