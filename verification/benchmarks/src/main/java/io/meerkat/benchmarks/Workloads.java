package io.meerkat.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.engine.backtest.Backtest;
import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The workloads. Their events are simulated. */
final class Workloads {
    private static final long DAY = 86_400_000;
    private static final List<String> TRAFFIC = List.of("speed", "intensity");
    private static final List<String> VALUE = List.of("value");

    private Workloads() {}

    /** Three slow readings in a row, on 1,000 roads. */
    static Workload traffic(int count) {
        Draws draws = new Draws(1);
        List<Event> events = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            add(events, draws.below(1000), i, TRAFFIC, draws.below(86), draws.below(325));
        }
        String rule =
                "pattern: [{name: slow, type: t, where: speed < 43 && intensity < 130, times: 3, repeatContiguity: strict}]";
        return new Workload("traffic", List.of(rule("slow", rule)), events, Loops::traffic);
    }

    /** Many rules, each with an open run that only the last event completes. */
    static Workload manyRules(int count, int between) {
        Draws draws = new Draws(2);
        List<Event> events = new ArrayList<>();
        add(events, 0, 0, VALUE, 15_000);
        for (int i = 1; i <= between; i++) {
            add(events, 0, i, VALUE, draws.below(10_000));
        }
        add(events, 0, between + 1, VALUE, 30_000);
        List<Definition> rules = IntStream.range(0, count)
                .mapToObj(i -> rule(
                        "r" + i,
                        "pattern: [{name: a, type: t, where: value > " + (10_000 + i)
                                + "}, {name: b, type: t, where: value > " + (20_000 + i) + "}]"))
                .toList();
        return new Workload("rules: " + count, rules, events, all -> Loops.manyRules(all, count));
    }

    /** Ten reservoirs read each minute, where every reading opens a run that lasts days. */
    static Workload longTrend(int minutes) {
        Draws draws = new Draws(3);
        List<Event> events = new ArrayList<>();
        for (int minute = 0; minute < minutes; minute++) {
            for (int key = 0; key < 10; key++) {
                int age = minute % (8640 + 60 * key);
                add(events, key, 60_000L * minute + key, VALUE, 1040 - age * 98 / 1440 + draws.below(21) - 10);
            }
        }
        String rule = """
                within: 7d
                pattern:
                  - {name: first, type: t}
                  - {name: later, type: t, where: time - first.time >= 3d && (value - first.value) / 2 <= -200 && value <= 500}""";
        return new Workload(
                "long trend", List.of(rule("low", rule)), events, all -> Loops.longTrend(all, 3 * DAY, 7 * DAY));
    }

    /** Heartbeats from 10,000 devices, of which one in a hundred stops. */
    static Workload silence(int rounds) {
        Draws draws = new Draws(4);
        int[] beats = IntStream.range(0, 10_000)
                .map(key -> key % 100 == 0 ? 1 + draws.below(rounds - 4) : rounds)
                .toArray();
        List<Event> events = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            for (int key = 0; key < beats.length; key++) {
                if (round < beats[key]) {
                    add(events, key, 10_000L * round + key, List.of());
                }
            }
        }
        return new Workload(
                "silence",
                List.of(rule("silent", "type: t\nsilentFor: 30s")),
                events,
                all -> Loops.silence(all, 30_000));
    }

    private static Definition rule(String name, String yaml) {
        return DefinitionFiles.read(name, ("kind: rule\nname: " + name + "\n" + yaml).getBytes(UTF_8))
                .get(0);
    }

    private static void add(List<Event> events, int key, long time, List<String> names, int... values) {
        Fields data = Fields.of(
                names, Arrays.stream(values).mapToObj(value -> (double) value).toArray());
        events.add(Backtest.asEvent(new Reading(null, "t", "k" + key, Workload.EPOCH + time, data), events.size()));
    }
}
