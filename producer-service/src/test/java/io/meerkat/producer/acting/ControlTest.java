package io.meerkat.producer.acting;

import static io.meerkat.model.event.CompositeEvent.State.CLEARED;
import static io.meerkat.model.event.CompositeEvent.State.MATCHED;
import static io.meerkat.model.event.CompositeEvent.State.RAISED;
import static io.meerkat.producer.acting.Farm.AWAY;
import static io.meerkat.producer.acting.Farm.OK;
import static io.meerkat.producer.acting.Farm.WATERING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.bus.Topic;
import io.meerkat.messages.Signal;
import io.meerkat.producer.testing.SimulatedProducer;
import io.meerkat.replication.testing.Machine;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs and cancels by hand, locks, limits and endOnClear. All times are simulated. */
class ControlTest {
    private static final String LOCKED = WATERING + ", 'lock': 'pumps'";

    private Farm farm = new Farm(4, 2);

    @AfterEach
    void close() {
        farm.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {Farm.ALONE, 3})
    void aRunByHandIsCancelledThroughFinallyAtAnyReplica(int producers) {
        farm.close();
        farm = new Farm(5, producers);
        farm.define("water", WATERING + ", 'fallback': 'page'");
        var run = new Signal.ManualRun("water", farm.alarm(RAISED, "7").composite(), "owner");
        CompletableFuture<String> id = controls().run(run);
        farm.awaitHit("/on");
        farm.world.runFor(2_000);
        farm.site.publish(Topic.SIGNALS, run);

        var cancelled = controls().cancel(id.getNow(null), "night-shift", false);

        assertThat(farm.settle()).singleElement().satisfies(execution -> {
            assertThat(execution.outcome().reason()).isEqualTo("it was cancelled by night-shift");
            assertThat(execution.cause().manual().by()).isEqualTo("owner");
        });
        assertThat(cancelled).isCompleted();
        assertThat(farm.paths()).containsExactly("/on", "/off");
        assertThat(farm.hits.get(1).at() - farm.hits.get(0).at()).isLessThan(3_000);
        assertThat(farm.troubles()).isEmpty();
    }

    @Test
    void aRunByHandIsNotTriedBeyondItsUsualAttempts() {
        farm.define("page", "'steps': [/page]");
        farm.answers("/page", AWAY);
        var unused = controls()
                .run(new Signal.ManualRun("page", farm.alarm(RAISED, "7").composite(), "owner"));
        farm.awaitHit("/page");

        assertThat(farm.outcomes()).containsExactly("page failed");
        assertThat(farm.hits).hasSize(5);
    }

    @Test
    void aCancelOutlivesTheHolderAndEndsAQueuedRunWithNoCall() {
        farm.define("water", WATERING);
        farm.fire("7", "water");
        farm.fire("7", "water");
        farm.awaitHit("/on");
        farm.world.runFor(1_000);
        var queued = controls().cancel(id(1), "night-shift", false);
        farm.world.runFor(1_000);
        assertThat(farm.statuses()).containsExactly("water running", "water cancelled");

        Controls peer = controls();
        String first = id(0);
        farm.holder().life().kill();
        var running = peer.cancel(first, "night-shift", false);

        assertThat(farm.outcomes()).containsExactly("water cancelled", "water cancelled");
        assertThat(List.of(queued, running)).allMatch(CompletableFuture::isDone);
        assertThat(farm.paths()).containsExactly("/on", "/off");
        assertThat(farm.hits.get(1).at() - farm.hits.get(0).at()).isLessThan(15_000);
    }

    @Test
    void aLockoutIsCancelledOnlyByForce() {
        farm.define("rest", WATERING + ", 'interruptible': false");
        farm.fire("7", "rest");
        farm.world.runFor(2_000);

        assertThatThrownBy(() -> controls().cancel(id(0), "night-shift", false).join())
                .hasMessageContaining("force");
        assertThatThrownBy(() -> controls().abandon(id(0), "night-shift").join())
                .hasMessageContaining("nothing to abandon");
        var unused = controls().cancel(id(0), "night-shift", true);
        assertThat(farm.outcomes()).containsExactly("rest cancelled");
    }

    @Test
    void aLockLetsOneRunAtATimeInOrderAcrossActionsAndFailovers() {
        farm.define("water", LOCKED);
        farm.define("flush", LOCKED);
        IntStream.range(0, 14).forEach(key -> farm.fire("" + key, key % 3 == 0 ? "flush" : "water"));
        for (int round = 0; round < 3; round++) {
            farm.world.runFor(70_000);
            Machine holder = farm.holder();
            holder.life().kill();
            farm.world.runFor(10_000);
            holder.start();
        }
        farm.runFor(Duration.ofMinutes(4));

        assertThat(farm.outcomes()).hasSize(14).allMatch(outcome -> outcome.endsWith("succeeded"));
        assertThat(calls())
                .isEqualTo(IntStream.range(0, 14)
                        .boxed()
                        .flatMap(key -> Stream.of("/on " + key, "/off " + key))
                        .toList());
    }

    @Test
    void aFailingFinallyKeepsTheLockUntilItIsAbandoned() {
        farm.define("water", LOCKED);
        farm.answers("/off", AWAY);
        farm.fire("1", "water");
        farm.fire("2", "water");
        farm.runFor(Duration.ofMinutes(10));
        assertThat(farm.hits("/on")).hasSize(1);
        assertThat(farm.troubles()).contains("finally-failing water");
        assertThatThrownBy(() -> controls().cancel(id(0), "night-shift", true).join())
                .hasMessageContaining("abandon");

        var unused = controls().abandon(id(0), "night-shift");
        farm.world.runFor(1_000);
        farm.answers("/off", OK);

        assertThat(farm.outcomes()).containsExactly("water failed", "water succeeded");
        assertThat(calls()).endsWith("/on 2", "/off 2");
        assertThat(farm.troubles()).doesNotContain("finally-failing water");
    }

    @Test
    void theSameRunAgainPassesItsOwnFailingFinally() {
        farm.define("water", LOCKED);
        farm.answers("/off", AWAY);
        farm.fire("1", "water");
        farm.fire("2", "water");
        farm.runFor(Duration.ofMinutes(2));
        farm.fire("1", "water");
        farm.world.runFor(2_000);
        farm.answers("/off", OK);

        assertThat(farm.outcomes()).containsExactly("water failed", "water succeeded", "water succeeded");
        assertThat(calls()).endsWith("/on 1", "/off 1", "/on 2", "/off 2");
    }

    @Test
    void aLockStaysTakenWhileItsPumpCannotBeReachedHoweverOftenItsRuleFires() {
        farm.define("water", LOCKED);
        farm.answers("/off", AWAY);
        farm.fire("1", "water");
        farm.fire("2", "water");
        farm.runFor(Duration.ofMinutes(2));
        farm.answers("/on", AWAY);
        farm.fire("1", "water");
        farm.runFor(Duration.ofMinutes(10));
        assertThat(calls()).doesNotContain("/on 2");

        farm.answers("/on", OK);
        farm.answers("/off", OK);
        farm.runFor(Duration.ofMinutes(10));
        farm.fire("3", "water");
        farm.runFor(Duration.ofMinutes(10));

        assertThat(calls()).endsWith("/on 3", "/off 3");
    }

    @Test
    void aDeviceThatIsDownHoldsNoLockAndUsesNoLimit() {
        farm.define(
                "dead",
                "'steps': [/dead, {'wait': '30s'}], 'finally': [/off], 'lock': 'pumps', 'limit': {'runs': 1, 'per': '1d'}");
        farm.define("water", LOCKED);
        farm.answers("/dead", AWAY);
        farm.fire(RAISED, "1", "dead");
        farm.fire(RAISED, "2", "water");
        assertThat(farm.awaitHit("/on").at() - farm.hits.get(0).at()).isLessThan(1_000);
        farm.runFor(Duration.ofMinutes(6));
        farm.settle();

        farm.answers("/dead", OK);
        farm.fire(RAISED, "1", "dead");
        assertThat(farm.outcomes()).endsWith("dead succeeded");
    }

    @Test
    void runsOfOneKeyDoNotPileUpBehindALockAndASetExpiryHolds() {
        farm.define("long", "'steps': [{'wait': '1h'}], 'lock': 'pumps'");
        farm.define("water", LOCKED);
        farm.define("soon", LOCKED + ", 'expiresAfter': '1m'");
        farm.fire("1", "long");
        farm.fire("3", "soon");
        IntStream.range(0, 3).forEach(unused -> farm.fire("2", "water"));
        farm.runFor(Duration.ofMinutes(2));
        assertThat(farm.statuses()).contains("soon expired");
        farm.runFor(Duration.ofHours(1));

        assertThat(farm.outcomes()).endsWith("water succeeded", "water expired", "water expired");
    }

    @ParameterizedTest
    @ValueSource(ints = {Farm.ALONE, 2})
    void aLimitHoldsForEachKeyThroughCrashesUntilItsTimeHasPassed(int producers) {
        farm.close();
        farm = new Farm(6, producers);
        farm.define("dose", "'steps': [/dose], 'limit': {'runs': 2, 'per': '1h'}, 'fallback': 'page'");
        for (int i = 0; i < 3; i++) {
            farm.fire("7", "dose");
            farm.runFor(Duration.ofMinutes(6));
            Machine holder = farm.holder();
            assertThat(farm.troubles().contains("action-refused dose")).isEqualTo(i == 2);
            holder.life().kill();
            farm.world.runFor(10_000);
            holder.start();
            farm.site.awaitReady();
        }
        farm.fire("8", "dose");
        farm.runFor(Duration.ofMinutes(43));
        farm.fire("7", "dose");
        farm.fire("7", "dose");
        farm.world.runFor(5_000);

        assertThat(farm.outcomes())
                .map(outcome -> outcome.substring("dose ".length()))
                .containsExactly("succeeded", "succeeded", "refused", "succeeded", "succeeded", "refused");
        assertThat(farm.hits).hasSize(4);
    }

    @Test
    void aRunThatEndsWithItsAlarmCountsOnlyForTheTimeThatItRan() {
        farm.define("water", WATERING + ", 'endOnClear': true, 'limit': {'time': '70s', 'per': '1d'}");
        farm.fire(RAISED, "7", "water");
        farm.world.runFor(5_000);
        farm.fire(CLEARED, "7");
        IntStream.range(0, 3).forEach(unused -> farm.fire(MATCHED, "7", "water"));

        assertThat(farm.outcomes())
                .containsExactly("water cancelled", "water succeeded", "water succeeded", "water refused");
        assertThat(farm.hits.get(1).at() - farm.hits.get(0).at()).isLessThan(5_500);
        assertThat(farm.hits).hasSize(6);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'limit': {'per': '1d'}                    | expected runs, time or both
            'limit': {'runs': 2}                      | limit.per
            'limit': {'runs': 0, 'per': '1d'}         | limit.runs
            'limit': {'time': '10s', 'per': '1d'}     | one run waits for 30s
            'endOnClear': true, 'interruptible': false | keeps its wait
            'lock': 'two words'                       | lock
            """)
    void aLimitOrLockThatCannotBeMeantIsRefused(String properties, String problem) {
        assertThatThrownBy(() -> Farm.action("water", WATERING + ", " + properties))
                .hasMessageContaining(problem);
    }

    /** Those of a replica that does not hold the lease, if there is one. */
    private Controls controls() {
        Machine holder = farm.holder();
        Machine other = farm.producers().stream()
                .filter(one -> !one.equals(holder))
                .findFirst()
                .orElse(holder);
        return SimulatedProducer.on(other).producer().controls();
    }

    private String id(int index) {
        return SimulatedProducer.executionsAt(farm.holder()).get(index).id();
    }

    /** Without the repeats that a failover may cause. */
    private List<String> calls() {
        Set<String> seen = new HashSet<>();
        return farm.hits.stream()
                .filter(hit -> seen.add(hit.idempotencyKey()))
                .map(hit -> hit.path() + " " + hit.key())
                .toList();
    }
}
