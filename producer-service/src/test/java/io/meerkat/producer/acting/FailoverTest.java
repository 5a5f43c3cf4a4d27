package io.meerkat.producer.acting;

import static io.meerkat.producer.acting.Farm.WATERING;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.messages.BatchHeader;
import io.meerkat.messages.Signal;
import io.meerkat.messages.Wire;
import io.meerkat.messages.execution.Attempt;
import io.meerkat.producer.acting.Farm.Hit;
import io.meerkat.producer.testing.SimulatedProducer;
import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.World;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three producers, of which some die, freeze or lose the broker. All times are simulated. */
class FailoverTest {
    private final Farm farm = new Farm(2, 3);
    private final Machine first = farm.holder();

    @BeforeEach
    void define() {
        farm.define("water", WATERING);
        farm.define("mix", "'steps': [/on, {'wait': '30s'}, /dose, {'wait': '20s'}], 'finally': [/off]");
        farm.define("page", "'steps': [/page]");
        farm.define("dose", "'steps': [/dose], 'delivery': 'at-most-once'");
    }

    @AfterEach
    void close() {
        farm.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anotherReplicaEndsTheWaitOfOneThatDiesOrFreezes(boolean dies) {
        Hit on = startAndWait("water");
        if (dies) {
            first.life().kill();
        } else {
            first.life().freeze();
        }

        Hit off = farm.awaitHit("/off");
        farm.world.runFor(60_000);
        first.life().thaw();

        assertThat(off.at() - on.at()).isBetween(30_000L, 30_100L);
        assertThat(farm.outcomes()).containsExactly("water succeeded");
        assertThat(farm.paths()).containsExactly("/on", "/off");
        assertThat(farm.settle().get(0).made())
                .extracting(Attempt::replicaName)
                .containsExactly(first.name(), off.by());
    }

    @Test
    void aPumpThatWasNeverReachedWaitsOutAnOutageAndThenRuns() {
        farm.answers("/on", CallResult.of(CallResult.Verdict.UNREACHABLE, "refused"), CallResult.answered(200));
        farm.fire("7", "water");
        farm.awaitHit("/on");
        farm.world.runFor(200);

        farm.site.broker.stop();
        farm.world.runFor(90_000);
        farm.site.broker.start();

        assertThat(farm.outcomes()).containsExactly("water succeeded");
        assertThat(farm.paths()).containsExactly("/on", "/on", "/off");
    }

    @Test
    void aHolderWhoseStreamLagsAnnouncesAStartOnlyOnce() {
        farm.world.runFor(5_000);
        first.parts().bus().slow(6_000);
        farm.fire("7", "page");
        farm.world.runFor(60_000);
        assertThat(SimulatedProducer.executionsAt(first).get(0).attempts()).hasSize(1);

        first.parts().bus().slow(0);

        assertThat(farm.outcomes()).containsExactly("page succeeded");
        assertThat(farm.paths()).containsExactly("/page");
    }

    @Test
    void aCallThatADeathCutsOffIsRepeatedWithItsKeyOrReportedUnknown() {
        farm.delays("/page", 1_000);
        farm.delays("/dose", 1_000);
        farm.fire("7", "page");
        farm.fire("8", "dose");
        farm.awaitHit("/dose");
        first.life().kill();
        long killedAt = farm.world.now();

        assertThat(farm.outcomes()).containsExactlyInAnyOrder("page succeeded", "dose unknown");
        assertThat(farm.hits("/dose")).hasSize(1);
        assertThat(farm.hits("/page"))
                .hasSize(2)
                .extracting(Hit::idempotencyKey)
                .containsOnly(farm.hits.get(0).idempotencyKey());
        assertThat(farm.hits("/page").get(1).at() - killedAt).isLessThan(5_000);
    }

    @Test
    void aCallThatEndsAfterATakeoverIsFollowedByFinallyAgain() {
        farm.delays("/on", 1_000);
        farm.fire("7", "water");
        farm.awaitHit("/on");
        first.life().freeze();
        farm.awaitHit("/off");
        farm.world.runFor(10_000);
        first.life().thaw();
        farm.world.runFor(1_000);

        assertThat(farm.outcomes()).containsExactly("water succeeded");
        assertThat(farm.paths()).containsExactly("/on", "/on", "/off", "/off");
        assertThat(farm.hits.get(3).by()).isEqualTo(first.name());
    }

    @Test
    void aStartThatWasFrozenOnItsWayIsNeverSent() {
        Signal.Final signal = farm.signal("7", World.EPOCH + farm.world.now(), "dose");
        var unused = first.parts()
                .bus()
                .publish(
                        Topic.SIGNALS,
                        Wire.encode(new Signal.Finals(new BatchHeader("d", 0, 0), "1", List.of(signal))));
        while (farm.site.broker.messages(Topic.SIGNALS, Signal.Actions.class).isEmpty()) {
            farm.world.runFor(1);
        }
        first.life().freeze();
        farm.world.runFor(20_000);
        first.life().thaw();

        assertThat(farm.outcomes()).containsExactly("dose unknown");
        assertThat(farm.hits).isEmpty();
        assertThat(farm.settle().get(0).attempts())
                .singleElement()
                .matches(one -> one.endedAs(Attempt.Result.WITHDRAWN));
    }

    @Test
    void withNoBrokerTheStarterSkipsItsCallsAndSwitchesOff() {
        Hit on = startAndWait("mix");
        farm.site.broker.stop();

        Hit off = farm.awaitHit("/off");
        farm.site.broker.start();

        assertThat(off.by()).isEqualTo(first.name());
        assertThat(off.at() - on.at()).isBetween(35_000L, 36_000L);
        assertThat(farm.outcomes()).containsExactly("mix failed");
        assertThat(farm.paths()).containsExactly("/on", "/off");
        assertThat(farm.settle().get(0).outcome().reason()).contains("skipped");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theStarterSwitchesOffAfterARestartDuringTheOutage(boolean bootsIn1970) {
        Hit on = startAndWait("water");
        farm.site.broker.stop();
        farm.producers().forEach(one -> one.life().kill());
        first.skew(bootsIn1970 ? -World.EPOCH : 0);
        first.start();

        assertThat(farm.awaitHit("/off").at() - on.at()).isBetween(35_000L, bootsIn1970 ? 50_000L : 36_000L);

        farm.world.runFor(1_000);
        first.skew(0);
        first.start();
        farm.world.runFor(60_000);
        farm.site.broker.start();
        assertThat(farm.outcomes()).containsExactly("water succeeded");
        assertThat(farm.paths()).containsExactly("/on", "/off");
    }

    @Test
    void whenTheStarterDiesWithTheBrokerTheOthersSwitchOffEvenAfterARestart() {
        Hit on = startAndWait("water");
        farm.site.broker.stop();
        first.life().kill();
        others().forEach(Machine::start);

        assertThat(farm.awaitHit("/off").at() - on.at()).isBetween(45_000L, 46_000L);

        farm.site.broker.start();
        assertThat(farm.outcomes()).containsExactly("water succeeded");
    }

    @Test
    void aWitnessThatIsCutOffAloneCutsNoWaitShort() {
        Hit on = startAndWait("mix");
        Machine witness = others().get(0);
        witness.parts().bus().cut(true);
        farm.world.runFor(100_000);
        witness.parts().bus().cut(false);

        assertThat(farm.outcomes()).containsExactly("mix succeeded");
        assertThat(farm.paths()).containsExactly("/on", "/dose", "/off", "/off");
        assertThat(farm.awaitHit("/off").at() - on.at()).isGreaterThan(50_000L);
    }

    @Test
    void aReplicaWithAnEmptyFolderFinishesWhatRetentionHasDropped() {
        startAndWait("water");
        farm.site.broker.retain(Topic.SIGNALS, 0);
        farm.site.broker.retain(Topic.LOG, 0);
        List<Machine> old = farm.producers();
        Machine newcomer = farm.addProducer();
        farm.site.awaitReady();
        old.forEach(one -> one.life().kill());
        farm.fire("7", "page");

        assertThat(farm.outcomes()).containsExactly("water succeeded", "page succeeded");
        assertThat(farm.paths()).containsExactly("/on", "/off", "/page");
        assertThat(farm.awaitHit("/off").by()).isEqualTo(newcomer.name());
    }

    @Test
    void aSyncLosesNoResultThatWasNotYetPublished() {
        farm.delays("/dose", 2_000);
        farm.fire("7", "dose");
        farm.awaitHit("/dose");
        first.parts().bus().cut(true);
        farm.world.runFor(20_000);
        farm.fire("8", "page");
        farm.world.runFor(5_000);
        farm.site.broker.retain(Topic.SIGNALS, 0);
        first.start();
        farm.site.awaitReady();

        assertThat(first.parts().followers().all())
                .anyMatch(follower -> follower.status().syncs() > 0);
        assertThat(farm.settle().get(0).attempts())
                .singleElement()
                .matches(one -> one.endedAs(Attempt.Result.SUCCEEDED));
        assertThat(farm.outcomes()).containsExactly("dose unknown", "page succeeded");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anOutcomeThatTheLogLosesIsPublishedAgain(boolean powerFails) {
        farm.world.runFor(10_000);
        farm.fire("7", "page");
        farm.world.runFor(3_000);
        farm.site.broker.stop();
        farm.site.broker.loseTail(Topic.LOG, 5_000);
        farm.site.broker.loseTail(Topic.SIGNALS, 5_000);
        if (powerFails) {
            farm.producers().forEach(Machine::start);
        }
        farm.world.runFor(3_000);
        farm.site.broker.start();
        farm.define("other", "'steps': [/other]");

        assertThat(farm.outcomes()).containsExactly("page succeeded");
        assertThat(farm.hits).hasSize(1);
    }

    @Test
    void aHolderThatIsCutOffAsItsCallEndsGivesNoOutcomeOfItsOwn() {
        farm.delays("/dose", 400);
        farm.fire("7", "dose");
        farm.awaitHit("/dose");
        first.parts().bus().cut(true);
        farm.world.runFor(20_000);
        first.parts().bus().cut(false);

        assertThat(farm.outcomes()).containsExactly("dose unknown");
    }

    @Test
    void aFullDiskStopsDosesButNotPagesAndLosesNoAnswer() {
        farm.delays("/dose", 1_000);
        farm.fire("7", "dose", "page", "dose");
        farm.awaitHit("/dose");
        farm.producers().forEach(one -> SimulatedProducer.on(one).full(true));
        farm.world.runFor(10_000);
        assertThat(farm.paths()).containsExactly("/dose", "/page");
        assertThat(first.parts().replica().self().problems()).anyMatch(problem -> problem.contains("full"));
        farm.producers().forEach(one -> SimulatedProducer.on(one).full(false));

        assertThat(farm.outcomes()).containsExactly("dose succeeded", "page succeeded", "dose succeeded");
        assertThat(farm.paths()).containsExactly("/dose", "/page", "/dose");
    }

    @Test
    void aClockThatJumpsFrom1970ExpiresNothingAndEndsNoWaitEarly() {
        farm.producers().forEach(one -> one.skew(-World.EPOCH));
        farm.send("1", farm.signal("7", farm.world.now(), "water", "page"));
        Hit on = farm.awaitHit("/on");
        Signal.Final straggler = farm.signal("8", farm.world.now(), "dose");
        farm.world.runFor(10_000);
        farm.producers().forEach(one -> one.skew(0));
        farm.send("1", straggler);

        assertThat(farm.outcomes()).containsExactly("dose succeeded", "water succeeded", "page succeeded");
        assertThat(farm.awaitHit("/off").at() - on.at()).isBetween(30_000L, 30_100L);
    }

    @ParameterizedTest
    @ValueSource(longs = {-86_400_000, -10_000, 10_000, 86_400_000})
    void aWaitKeepsItsLengthWhenTheClockIsSet(long step) {
        farm.fire("7", "water", "page");
        Hit on = farm.awaitHit("/on");
        farm.world.runFor(20_000);
        farm.producers().forEach(one -> one.skew(step));

        assertThat(farm.outcomes()).containsExactly("water succeeded", "page succeeded");
        assertThat(farm.awaitHit("/off").at() - on.at()).isBetween(30_000L, 30_100L);
    }

    @Test
    void aProducerThatBootsIn1970GoesByTheReceiversClock() {
        farm.site.start("receiver", parts -> {});
        Hit on = startAndWait("water");
        farm.producers().forEach(one -> one.life().kill());
        first.skew(-World.EPOCH);
        first.start();
        farm.send("1", farm.signal("8", World.EPOCH - 3_600_000, "dose"));

        assertThat(farm.outcomes()).containsExactly("dose expired", "water succeeded");
        assertThat(farm.awaitHit("/off").at() - on.at()).isBetween(30_000L, 30_100L);
        assertThat(first.parts().replica().self().problems()).anyMatch(problem -> problem.contains("clock"));
    }

    private Hit startAndWait(String action) {
        farm.fire("7", action);
        Hit on = farm.awaitHit("/on");
        farm.world.runFor(5_000);
        return on;
    }

    private List<Machine> others() {
        return farm.producers().stream().filter(one -> !one.equals(first)).toList();
    }
}
