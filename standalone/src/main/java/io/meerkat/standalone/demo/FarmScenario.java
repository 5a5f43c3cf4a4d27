package io.meerkat.standalone.demo;

import io.meerkat.standalone.cli.CommandFailedException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** BoboCEP's vertical farm: two simulated reservoirs drain, and only a call to its pump refills one. */
final class FarmScenario {
    private static final double FULL = 1039;

    /**
     * The simulation pauses at this level until the pump is called. Otherwise, on a slow machine, days would pass
     * during one call.
     */
    private static final double NEARLY_EMPTY = 470;

    private static final Duration PUMP_TIMEOUT = Duration.ofMinutes(2);
    private static final int HOURS_PER_STEP = 12;

    private final ScenarioDriver driver;
    private final SimulatedDevices devices;
    private final Random noise = new Random(2020);
    private final Shelf draining;
    private final List<Shelf> shelves;
    private Instant now;

    private static final class Shelf {
        final String name;
        final double dailyUse;
        double level = FULL;
        boolean watered;

        Shelf(String name, double dailyUse) {
            this.name = name;
            this.dailyUse = dailyUse;
        }
    }

    FarmScenario(ScenarioDriver driver, SimulatedDevices devices, String suffix, LocalDate today) {
        this.driver = driver;
        this.devices = devices;
        this.draining = new Shelf("left" + suffix, 98);
        this.shelves = List.of(draining, new Shelf("right" + suffix, 40));
        this.now = today.minusDays(10).atStartOfDay().toInstant(ZoneOffset.UTC);
    }

    void play() {
        driver.begin("Vertical farm: a reservoir that has drained for days is refilled");
        shelves.forEach(shelf -> driver.narrator().follow(shelf.name, ZoneOffset.UTC));
        while (!draining.watered && draining.level > NEARLY_EMPTY) {
            passHours();
            runPumps();
        }
        long waitingSince = System.nanoTime();
        while (!draining.watered) {
            if (System.nanoTime() - waitingSince > PUMP_TIMEOUT.toNanos()) {
                throw new CommandFailedException("the pump of shelf " + draining.name + " was never called");
            }
            driver.pauseAndReport();
            runPumps();
        }
        for (int hours = 0; hours < 24; hours += HOURS_PER_STEP) {
            passHours();
        }
        driver.pauseAndReport();
    }

    private void passHours() {
        if (now.atZone(ZoneOffset.UTC).getHour() == 0) {
            List<String> levels = shelves.stream()
                    .map(shelf -> shelf.name + " " + Math.round(shelf.level))
                    .toList();
            driver.tell(clock(), "water levels: " + String.join(", ", levels));
        }
        List<Map<String, Object>> readings = new ArrayList<>();
        for (int hour = 0; hour < HOURS_PER_STEP; hour++) {
            for (Shelf shelf : shelves) {
                readings.add(Map.of(
                        "type",
                        "water",
                        "source",
                        "probe-" + shelf.name,
                        "time",
                        now.toString(),
                        "data",
                        Map.of("shelf", shelf.name, "level", Math.round(shelf.level + 2 * noise.nextGaussian()))));
                shelf.level -= shelf.dailyUse / 24;
            }
            now = now.plus(Duration.ofHours(1));
        }
        driver.send(readings);
    }

    private void runPumps() {
        for (Shelf shelf : shelves) {
            if (devices.hasPumped(shelf.name)) {
                driver.narrator().reportNews();
                driver.tell(clock(), "the pump of shelf " + shelf.name + " has been called, and fills its reservoir");
                shelf.level = FULL;
                shelf.watered = true;
            }
        }
    }

    private String clock() {
        return Narrator.clock(now, ZoneOffset.UTC);
    }
}
