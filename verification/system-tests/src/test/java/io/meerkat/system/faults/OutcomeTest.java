package io.meerkat.system.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The scenarios' check fails for each thing that it is meant to catch. */
class OutcomeTest {
    private static final long SECOND = Duration.ofSeconds(1).toNanos();
    private static final Match ONE = new Match("a", List.of("1", "2", "3"));
    private static final Match TWO = new Match("a", List.of("4", "5", "6"));
    private static final Match SHIFTED = new Match("a", List.of("5", "6", "7"));
    private static final List<Match> BOTH = List.of(ONE, TWO);

    private List<Match> history = BOTH;
    private Map<Match, List<Calls.Call>> actions = calls(ONE, TWO);
    private Map<Match, List<Calls.Call>> deliveries = calls(ONE, TWO);
    private Outcome.Downtime downtime = Outcome.Downtime.NONE;

    private static Map<Match, List<Calls.Call>> calls(Match... matches) {
        Map<Match, List<Calls.Call>> calls = new LinkedHashMap<>();
        for (Match match : matches) {
            calls.computeIfAbsent(match, unused -> new ArrayList<>()).add(call(match.toString(), SECOND));
        }
        return calls;
    }

    private static Calls.Call call(String key, long at) {
        return new Calls.Call(key, "producer", "", at);
    }

    private Outcome outcome(long faultAt) {
        List<Sensors.Accepted> steps = Collections.nCopies(3, new Sensors.Accepted("a", "", null, SECOND));
        Map<Match, List<Sensors.Accepted>> expected = new LinkedHashMap<>();
        BOTH.forEach(match -> expected.put(match, steps));
        return new Outcome(steps, 1, expected, List.of(history), actions, deliveries, faultAt, downtime);
    }

    private void assertFails(int producersLost, String message) {
        assertThatThrownBy(() -> outcome(0).check(producersLost, false)).hasMessageContaining(message);
    }

    @Test
    void aCompositeEventThatIsMissedWrongOrRepeatedFails() {
        history = List.of(ONE);
        assertFails(0, "1 missed composite events");
        history = List.of(ONE, TWO, SHIFTED);
        assertFails(0, "1 unexpected composite events");
        history = List.of(ONE, TWO, TWO);
        assertFails(0, "repeats included");
    }

    @Test
    void aCallThatIsMissedOrOutOfOrderFails() {
        actions = calls(TWO);
        assertFails(0, "1 missed actions");
        actions = calls(TWO, ONE);
        assertFails(0, "kept their order");
        deliveries = calls(TWO, ONE);
        assertFails(0, "order of history");
        deliveries = calls(ONE);
        assertFails(0, "1 missed deliveries");
    }

    @Test
    void anActionMayRepeatOncePerKeyAndLostProducerAndOnlyUnderItsOwnKey() {
        actions = calls(ONE, ONE, TWO);
        outcome(0).check(1, false);
        assertFails(0, "repeated actions");
        actions = calls(ONE, ONE, TWO, TWO);
        assertFails(1, "repeated actions");
        actions.put(TWO, List.of(call("this", SECOND), call("that", SECOND)));
        assertFails(2, "another Idempotency-Key");
    }

    @Test
    void aDeliveryMayRepeatOnlyWhereProgressMayHaveBeenLost() {
        deliveries = calls(ONE, ONE, TWO);
        outcome(0).check(0, true);
        assertFails(0, "repeated deliveries");
    }

    @Test
    void thePauseIsTheLongestGapThatEndsAfterTheFault() {
        actions.put(TWO, List.of(call("late", 5 * SECOND)));
        assertThat(outcome(2 * SECOND).pause()).hasSeconds(4);
        assertThat(outcome(2 * SECOND).slowestAction()).hasSeconds(4);
        assertThat(outcome(6 * SECOND).pause()).isZero();
    }

    @Test
    void aPauseOverItsPromiseFails() {
        actions.put(TWO, List.of(call("late", 5 * SECOND)));
        outcome(2 * SECOND).checkPause(Duration.ofSeconds(4));
        assertThatThrownBy(() -> outcome(2 * SECOND).checkPause(Duration.ofSeconds(3)))
                .hasMessageContaining("pause");
    }

    @Test
    void onlyTheDowntimeItselfIsLeftOutOfAPause() {
        actions.put(TWO, List.of(call("late", 5 * SECOND)));
        Duration whole = outcome(2 * SECOND).pause();

        downtime = new Outcome.Downtime(4 * SECOND, 9 * SECOND);

        assertThat(outcome(2 * SECOND).pause()).isEqualTo(whole.minusSeconds(1));
    }
}
