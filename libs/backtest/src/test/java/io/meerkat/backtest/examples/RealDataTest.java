package io.meerkat.backtest.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.meerkat.backtest.BacktestSummary;
import io.meerkat.backtest.Scenario;
import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.formats.input.EventFiles;
import io.meerkat.model.Durations;
import io.meerkat.model.Times;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.CompositeEvent.State;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Recomputes the tables of docs/real-data.md from the example definitions and the benchmarks' own labels. */
class RealDataTest {
    private static final Path DATA = Page.ROOT.resolve("../shared/data");
    private static final String MACHINE = "machine_temperature_system_failure.csv";

    /** A labelled fault, both ends included. */
    private record Fault(long from, long to) {
        boolean holds(CompositeEvent alarm) {
            return alarm.time() >= from && alarm.time() <= to;
        }
    }

    /** What an example's rules made of one file. */
    private record Run(List<Reading> readings, List<String> rules, List<CompositeEvent> composites) {
        static Run of(String example, Path file) {
            List<Definition> definitions =
                    DefinitionFiles.read(List.of(Page.ROOT.resolve("examples").resolve(example)));
            List<Reading> readings = new ArrayList<>();
            EventFiles.read(file, (InputDefinition) definitions.get(0), readings::add);
            List<CompositeEvent> composites = new ArrayList<>();
            BacktestSummary summary = new Scenario(definitions, List.of(), readings, null).run(composites::add);
            assertThat(summary.warnings()).isEmpty();
            return new Run(
                    readings, definitions.stream().skip(1).map(Definition::name).toList(), composites);
        }

        List<CompositeEvent> alarms(String rule) {
            return composites.stream()
                    .filter(each -> each.rule().equals(rule) && each.state() != State.CLEARED)
                    .toList();
        }

        long falseAlarms(String rule, List<Fault> faults) {
            return alarms(rule).stream()
                    .filter(alarm -> faults.stream().noneMatch(fault -> fault.holds(alarm)))
                    .count();
        }

        String delay(String rule, Fault fault) {
            return alarms(rule).stream()
                    .filter(fault::holds)
                    .findFirst()
                    .map(alarm -> Durations.format(alarm.time() - fault.from()))
                    .orElse("missed");
        }
    }

    @BeforeEach
    void needsTheData() {
        assumeTrue(Files.isDirectory(DATA) || "true".equals(System.getenv("CI")), "the sample data is not at " + DATA);
    }

    @Test
    void theMachineFiguresAreAsDocumented() throws IOException {
        Run run = Run.of("machine-temperature", DATA.resolve("nab").resolve(MACHINE));
        List<Fault> faults = Node.root(Json.parse(Files.readString(DATA.resolve("nab/windows.json"))))
                .get("realKnownCause/" + MACHINE)
                .items(window -> new Fault(nabTime(window, 0), nabTime(window, 1)));

        List<List<String>> byFault = faults.stream()
                .map(fault -> Stream.concat(
                                Stream.of(minute(fault.from()) + " to " + minute(fault.to())),
                                run.rules().stream().map(rule -> run.delay(rule, fault)))
                        .toList())
                .toList();
        List<List<String>> byRule = run.rules().stream()
                .map(rule -> row(
                        rule,
                        run.alarms(rule).size(),
                        faults.stream()
                                        .filter(fault ->
                                                run.alarms(rule).stream().anyMatch(fault::holds))
                                        .count() + " of " + faults.size(),
                        run.falseAlarms(rule, faults)))
                .toList();

        assertThat(List.of(table("Rule"), table("Labelled window"))).containsExactly(byRule, byFault);
    }

    @Test
    void thePumpFiguresAreAsDocumented() throws IOException {
        List<List<String>> rows = new ArrayList<>();
        for (String file : List.of("valve1_0.csv", "valve1_8.csv", "valve2_0.csv")) {
            Run run = Run.of("water-pump", DATA.resolve("skab").resolve(file));
            Fault fault = labelledIn(run.readings());
            for (String rule : run.rules()) {
                rows.add(row(
                        file,
                        Durations.format(fault.to() - fault.from()),
                        rule,
                        run.alarms(rule).size(),
                        run.delay(rule, fault),
                        run.falseAlarms(rule, List.of(fault))));
            }
        }

        assertThat(table("File")).isEqualTo(rows);
    }

    private static Fault labelledIn(List<Reading> readings) {
        List<Reading> labelled = readings.stream()
                .filter(reading -> Values.toNumber(reading.data().get("anomaly")) == 1)
                .toList();
        assertThat(readings).as("one unbroken fault").containsSequence(labelled);
        return new Fault(
                labelled.get(0).time(), labelled.get(labelled.size() - 1).time());
    }

    private static List<List<String>> table(String heading) throws IOException {
        return Page.read("docs/real-data.md").stream()
                .flatMap(part -> part instanceof Page.Table table
                                && table.header().get(0).equals(heading)
                        ? table.rows().stream()
                        : Stream.empty())
                .toList();
    }

    private static List<String> row(Object... cells) {
        return Stream.of(cells).map(String::valueOf).toList();
    }

    private static long nabTime(Node window, int end) {
        return Times.parse(window.items().get(end).text().replace(' ', 'T') + "Z");
    }

    private static String minute(long time) {
        return Times.format(time).substring(0, 16).replace('T', ' ');
    }
}
