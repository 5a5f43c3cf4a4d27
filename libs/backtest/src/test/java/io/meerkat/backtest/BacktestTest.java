package io.meerkat.backtest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.engine.testing.Site;
import io.meerkat.formats.document.Documents;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BacktestTest {
    private static final String WARM = "{kind: rule, name: warm, type: t, when: 'v > 8', for: 10m, emit: {v: v}}";
    private static final String HOT = "{id: 1, type: t, source: 7, time: '2026-01-05T10:00:00Z', data: {v: 9}}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        pattern: [{name: a, type: t, times: {min: 1}, repeatContiguity: any}, {name: b, type: never}] | would hold more than 2 MiB
        pattern: [{name: a, type: t}, {name: b, type: t, where: v < a.v}]                             | would take too long
        """)
    void aBoundedBacktestRefusesRulesThatWouldExhaustItsServer(String rule, String refusal) {
        Definition greedy = Definition.parse(
                Documents.parse(("---\n{kind: rule, name: r, afterMatch: keep-all, " + rule + "}").getBytes(UTF_8))
                        .get(0));
        List<Reading> readings = IntStream.range(0, 20_000)
                .mapToObj(i -> new Reading(null, "t", "s", (long) i, Fields.of(Map.of("v", 1.0))))
                .toList();
        long bytes = refusal.contains("MiB") ? 2 << 20 : 32 << 20;

        assertThatThrownBy(() ->
                        new Scenario(List.of(greedy), List.of(), readings, null).runWithin(bytes, composite -> {}))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(refusal);
    }

    @Test
    void aBlindRuleGivesAWarningInsteadOfAnAlarm() {
        List<Reading> readings = IntStream.range(0, 5)
                .mapToObj(i -> Site.reading(null, "t", "s", Site.START + i * 600_000L, "v: null"))
                .toList();
        List<CompositeEvent> composites = new ArrayList<>();

        var summary = new Scenario(List.of(Site.definition("name: r, type: t, when: v > 8")), List.of(), readings, null)
                .run(composites::add);

        assertThat(composites).isEmpty();
        assertThat(summary.warnings()).singleElement().asString().contains("unknown for every reading of 's'");
    }

    @Test
    void stopsAtTheLastEventOrAtUntilWithItsDeadlines() {
        String cold = "{type: t, source: 7, time: '2026-01-05T10:30:00Z', v: 1}";

        assertThat(run("definitions: [" + WARM + "], events: [" + HOT + "]").composites())
                .isZero();
        assertThat(run("definitions: [" + WARM + "], events: [" + cold + "," + HOT
                                + "], until: '2026-01-05T11:10:00+01:00'")
                        .composites())
                .isEqualTo(1);
        assertThat(run("definitions: [" + WARM + "], events: [" + cold + "," + HOT + "]")
                        .composites())
                .isEqualTo(2);
    }

    @Test
    void aModelAppliesWhatItLearnsButNeverLooksAhead() {
        List<Definition> definitions = List.of(
                Definition.parse(yaml("kind: model, name: m, type: t, features: [v], minSamples: 20, every: 5m")),
                Definition.parse(
                        yaml("kind: rule, name: low, pattern: [{name: a, type: t, where: 'v < threshold(\"m\").v'}]")));
        List<Reading> readings = IntStream.range(0, 60)
                .mapToObj(i ->
                        new Reading(null, "t", "s", i * 60_000L, Fields.of(Map.of("v", i % 2 == 0 ? 10.0 : 90.0))))
                .toList();
        List<CompositeEvent> unaided = new ArrayList<>();
        List<CompositeEvent> taught = new ArrayList<>();

        BacktestSummary summary = new Scenario(definitions, List.of(), readings, null).run(unaided::add);
        new Scenario(definitions, readings, readings, null).run(taught::add);

        assertThat(summary.refits())
                .extracting(fit -> fit.time() / 60_000 + "m: " + fit.reason())
                .containsExactly("5m: the first check", "20m: there are now enough samples");
        assertThat(unaided).hasSizeBetween(15, 20).allMatch(match -> match.time() >= 20 * 60_000L);
        assertThat(taught).hasSize(30).allMatch(match -> match.thresholds().equals(Map.of("m", Map.of("v", 50.0))));
    }

    @Test
    void theSummaryWarnsOfMisspellingsAndOfModelsThatLearnedNothing() {
        BacktestSummary summary =
                run("events: [" + HOT + "], definitions: [{kind: model, name: m, type: t, features: [v]},"
                        + " {kind: rule, name: r, type: t, when: 'vv > threshold(\"m\").v'}]");

        assertThat(summary.warnings())
                .containsExactly(
                        "rule 'r': no event of type t has had a field 'vv'; did you mean 'v'?",
                        "rule 'r': no fit of model 'm' was accepted, so its thresholds were unknown throughout");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            definitions: [], events: [{type: t, source: s}] => events[0].time: missing
            definitions: [] => events: missing
            events: [], definitions: [{kind: rule, name: r, type: t, when: 'v >'}] => definitions[0].when, column 4
            events: [], definitions: [{kind: rule, name: r, type: rule.r, when: v}] => cycle: r <- r
            events: [], definitions: [{kind: rule, name: r, type: t, when: 'v > threshold("m").v'}] => there is no model 'm'
            events: [], definitions: [{kind: rule, name: r, type: t, when: v}, {kind: rule, name: r, type: t, when: w}] => defined twice
            definitions: [], events: [{type: t, source: s, time: '2026-01-05T10:00:00Z'}], until: '9999-01-01T00:00:00Z' => until: is more than
            """)
    void badInputIsRefusedWithItsPlace(String scenario, String error) {
        assertThatThrownBy(() -> run(scenario))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(error);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '~', textBlock = """
            [{key: 7, time: '2026-01-05T11:10:00+01:00', data: {v: 9.0}, steps: {reading: [1]}}] => 0
            [{}] => 0
            [] => 1
            [{}, {}] => 1
            [{key: '07'}] => 2
            [{state: cleared}] => 2
            [{data: {v: 10}}] => 2
            [{steps: {}}] => 2
            [{time: '2026-01-05T10:10:01Z'}] => 2
            """)
    void aCaseComparesOnlyWhatItListsAndFailsOnAnyDifference(String composites, int differences) {
        RuleCase test = RuleCase.read(yaml("id: c, definitions: [" + WARM + "], events: [" + HOT
                + "], until: '2026-01-06T00:00:00Z', composites: " + composites));

        assertThat(test.differences()).hasSize(differences);
    }

    @Test
    void aVagueExpectationDoesNotTakeTheMatchThatAPreciseOneNeeds() {
        RuleCase test = RuleCase.read(
                yaml("id: c, definitions: [" + WARM + "], composites: [{rule: warm}, {state: raised}], events: [" + HOT
                        + ", {type: t, source: 7, time: '2026-01-05T10:30:00Z', v: 1}]"));

        assertThat(test.differences()).isEmpty();
    }

    private static BacktestSummary run(String properties) {
        return Scenario.read(Node.root(yaml(properties))).run(composite -> {});
    }

    private static Object yaml(String properties) {
        return Documents.parse(("---\n{" + properties + "}").getBytes(UTF_8)).get(0);
    }
}
