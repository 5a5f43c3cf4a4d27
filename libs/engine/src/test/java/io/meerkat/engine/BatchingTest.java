package io.meerkat.engine;

import static io.meerkat.engine.rule.RuleCounts.Of.FIRED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.testing.Site;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Stamp;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Allowances follow events and time, however the log's records divide them. */
class BatchingTest {
    private static final String EACH = "name: each, pattern: [{name: a, type: t}]";
    private static final int MANY = 20_000;

    private long fired;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "pattern: [{name: a, type: t}]",
                "type: t, when: v > 0",
                "lateness: 2s, pattern: [{name: a, type: t}]",
                "within: 2s, pattern: [{name: a, type: t}, {name: b, type: never, not: true}]",
                "per: [n], within: 2s, pattern: [{name: a, type: t}, {name: b, type: never, not: true}]"
            })
    void aLargeUploadLosesNothing(String form) {
        Engine engine = engine(LogRecord.Budget.DEFAULT, List.of("name: r, " + form));

        engine.apply(batch(0, 0, MANY), this::count);
        engine.apply(new LogRecord.Tick(stamp(2500)), this::count);

        assertThat(fired).isEqualTo(MANY);
        assertThat(engine.inspect().problems()).isEmpty();
    }

    @Test
    void aBacklogThatIsReleasedAtOnceLosesNothingUnderTheLeastBudget() {
        Engine engine = engine(LogRecord.Budget.LEAST, List.of(EACH));
        List<LogRecord.EventBatch> backlog = IntStream.range(0, MANY / 100)
                .mapToObj(i -> batch(i, i * 100, 100))
                .toList();

        engine.apply(new LogRecord.Spooled(stamp(60_000), List.of(), false, false, 0, backlog), this::count);

        assertThat(fired).isEqualTo(MANY);
        assertThat(engine.inspect().problems()).isEmpty();
    }

    @Test
    void evenASuspensionIsTheSameForEveryBatchSizeAndAcrossRestores() {
        List<String> rules = List.of(
                EACH,
                "name: pairs, afterMatch: keep-all, pattern: [{name: a, type: t}, {name: b, type: t, contiguity: any}]",
                "name: slow, pattern: [{name: a, type: t}, {name: b, type: t, where: v * a.v < 0}]");
        List<List<Decision>> outcomes = new ArrayList<>();
        List<Object> statuses = new ArrayList<>();
        for (int size : new int[] {600, 50, 24}) {
            Engine engine = engine(LogRecord.Budget.LEAST, rules);
            List<Decision> decisions = new ArrayList<>();
            for (int first = 0; first < 1200; first += size) {
                engine.apply(batch(first / 600 * 1000L, first, size), decisions::add);
                engine = size == 50 ? Site.restored(engine) : engine;
            }
            // Meerkat's own alarms wait for the end of a batch.
            decisions.removeIf(
                    decision -> ((Decision.Fired) decision).composite().rule().startsWith(Definition.OWN_RULE_PREFIX));
            outcomes.add(decisions);
            statuses.add(engine.inspect().statuses().stream()
                    .map(Inspector.Status::toView)
                    .toList());
            assertThat(engine.inspect().status("pairs").orElseThrow().suspended())
                    .isNotNull();
            assertThat(engine.inspect().status("each").orElseThrow().counts().get(FIRED))
                    .isEqualTo(1200);
        }

        assertThat(outcomes.stream().distinct().count()).isOne();
        assertThat(statuses).containsOnly(statuses.get(0));
    }

    @Test
    void manyRulesThatAllFireAreAllGivenEveryEvent() {
        List<String> rules = IntStream.range(0, 500)
                .mapToObj(i -> "name: r" + i + ", pattern: [{name: a, type: t}]")
                .toList();
        Engine engine = engine(new LogRecord.Budget("b", 8 << 20, 100_000), rules);

        engine.apply(batch(0, 0, 400), this::count);

        assertThat(fired).isEqualTo(500 * 400);
        assertThat(engine.inspect().problems()).isEmpty();
    }

    @Test
    void aSinkThatFailsEndsTheRecordAndIsNotTakenForAFaultyRule() {
        Engine engine = engine(LogRecord.Budget.DEFAULT, List.of(EACH));
        engine.trace("each", true);
        var failure = new IllegalStateException("no room");

        assertThatThrownBy(() -> engine.apply(batch(0, 0, 10), decision -> {
                    fired++;
                    throw failure;
                }))
                .isSameAs(failure);

        assertThat(fired).isOne();
        assertThat(engine.inspect().problems()).isEmpty();
    }

    private void count(Decision decision) {
        fired += decision instanceof Decision.Fired ? 1 : 0;
    }

    private static Engine engine(LogRecord.Budget budget, List<String> rules) {
        Engine engine = Engine.live();
        engine.apply(new LogRecord.Tick(stamp(0)));
        engine.apply(budget);
        rules.forEach(rule -> engine.apply(LogRecord.DefinitionChange.put("1", Site.definition(rule))));
        return engine;
    }

    private static Reading reading(int number) {
        return new Reading(null, "t", "s", null, Fields.of(Map.of("v", 1.0 - number % 2, "n", (double) number)));
    }

    private static LogRecord.EventBatch batch(long at, int first, int size) {
        return new LogRecord.EventBatch(
                stamp(at),
                first,
                IntStream.range(first, first + size)
                        .mapToObj(BatchingTest::reading)
                        .toList(),
                true);
    }

    private static Stamp stamp(long elapsed) {
        return new Stamp("receiver", Site.START + elapsed, elapsed, List.of());
    }
}
