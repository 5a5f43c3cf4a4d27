package io.meerkat.standalone.demo;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAdjusters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Two weeks of simulated rush hours on two roads, a reading every five minutes. The first week is dry. In the second,
 * rain slows the ring road from Tuesday on. The readings are the same whatever the date.
 */
final class SimulatedRoads {
    static final ZoneId ZONE = ZoneId.of("Europe/Madrid");
    static final int WEEKDAYS = 5;

    private static final int READINGS_PER_RUSH = 36;
    private static final int READINGS_PER_JAM = 10;
    private static final int READINGS_PER_BATCH = 9;

    private static final List<Rush> RUSHES =
            List.of(new Rush(LocalTime.of(7, 0), 1.0, 1.0), new Rush(LocalTime.of(17, 0), 0.9, 1.2));

    private final Random noise = new Random(2015);
    private final Road ring;
    private final Road avenue;
    private final LocalDate monday;

    /** Flowing traffic, in km/h and vehicles an hour. */
    private record Road(String name, double speed, double intensity) {}

    /** The factors that set one period's traffic apart from another's. */
    private record Rush(LocalTime start, double speed, double intensity) {}

    /** Readings that are posted together. */
    record Batch(ZonedDateTime start, boolean raining, List<Map<String, Object>> readings) {}

    SimulatedRoads(String suffix, LocalDate today) {
        ring = new Road("ring-road" + suffix, 90, 1500);
        avenue = new Road("avenue" + suffix, 50, 700);
        monday = today.with(TemporalAdjusters.previousOrSame(DayOfWeek.MONDAY)).minusWeeks(2);
    }

    List<String> names() {
        return List.of(ring.name(), avenue.name());
    }

    String rainsOn() {
        return ring.name();
    }

    /** Week 0 is the history, and week 1 is played live. */
    List<Batch> week(int week) {
        List<Batch> batches = new ArrayList<>();
        for (int day = 0; day < WEEKDAYS; day++) {
            boolean raining = week == 1 && day >= 1;
            for (Rush rush : RUSHES) {
                ZonedDateTime start =
                        monday.plusDays(7L * week + day).atTime(rush.start()).atZone(ZONE);
                int ringJam = 12 + noise.nextInt(10);
                // The avenue is mostly spared in the live week, which keeps the story short.
                int avenueJam = week == 0 || day == 0 ? 4 + noise.nextInt(20) : READINGS_PER_RUSH;
                List<Map<String, Object>> readings = new ArrayList<>();
                for (int i = 0; i < READINGS_PER_RUSH; i++) {
                    ZonedDateTime time = start.plusMinutes(5L * i);
                    if (i % READINGS_PER_BATCH == 0) {
                        readings = new ArrayList<>();
                        batches.add(new Batch(time, raining, readings));
                    }
                    readings.add(reading(ring, rush, time, isWithin(i, ringJam), raining));
                    readings.add(reading(avenue, rush, time, isWithin(i, avenueJam), false));
                }
            }
        }
        return batches;
    }

    private static boolean isWithin(int reading, int jamStart) {
        return reading >= jamStart && reading < jamStart + READINGS_PER_JAM;
    }

    private Map<String, Object> reading(Road road, Rush rush, ZonedDateTime time, boolean jammed, boolean raining) {
        double speed = road.speed() * rush.speed() * share(jammed ? 0.3 : 1, raining);
        double intensity = road.intensity() * rush.intensity() * share(jammed ? 0.4 : 1, raining);
        return Map.of(
                "type",
                "traffic",
                "source",
                road.name(),
                "time",
                time.toInstant().toString(),
                "data",
                Map.of("speed", Math.round(speed), "intensity", Math.round(intensity)));
    }

    private double share(double ofFlowing, boolean raining) {
        return ofFlowing * (raining ? 0.74 : 1) + 0.025 * noise.nextGaussian();
    }
}
