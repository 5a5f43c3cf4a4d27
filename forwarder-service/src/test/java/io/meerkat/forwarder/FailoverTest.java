package io.meerkat.forwarder;

import static io.meerkat.forwarder.SimulatedForwarders.store;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.forwarder.SimulatedForwarders.Call;
import io.meerkat.forwarder.sinks.Sinks;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.SinkMessage;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.testing.Machine;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** All times here are simulated. */
class FailoverTest {
    private SimulatedForwarders forwarders = new SimulatedForwarders(1);
    private Machine holder;
    private Machine standby;

    private void startTwo() {
        Machine first = forwarders.add();
        Machine second = forwarders.add();
        holder = forwarders.holder();
        standby = holder.equals(first) ? second : first;
    }

    private void runFor(long millis) {
        forwarders.site.world.runFor(millis);
    }

    @AfterEach
    void stop() {
        forwarders.close();
    }

    @Test
    void bothStoreEverythingOnceAndOneDeliversWithFewReports() {
        startTwo();
        forwarders.produce("dry", 3);
        forwarders.register(standby, "dry");
        List<String> ids = forwarders.produce("dry", 500);

        forwarders.awaitDelivered(ids);
        assertThat(forwarders.delivered()).isEqualTo(ids);
        assertThat(forwarders.calls).extracting(Call::by).containsOnly(holder.name());
        assertThat(store(standby).ids()).isEqualTo(store(holder).ids()).isEqualTo(forwarders.produced);
        assertThat(forwarders.status(standby)).isEqualTo(forwarders.status(holder));
        assertThat(forwarders.status(standby).delivered()).isEqualTo(500);
        int reports = forwarders
                .site
                .broker
                .messages(Topic.COMPOSITES, SinkMessage.Progress.class)
                .size();
        assertThat(reports).isBetween(10, 25);
        runFor(60_000);
        assertThat(forwarders.site.broker.messages(Topic.COMPOSITES, SinkMessage.Progress.class))
                .hasSize(reports);
    }

    @Test
    void aTakeoverComesWithinFiveSecondsAndRepeatsLessThanOnesDeliveries() {
        startTwo();
        forwarders.register(holder, "dry");
        forwarders.produce("dry", 222);
        holder.life().kill();
        long killedAt = forwarders.site.world.now();
        forwarders.produce("dry", 100);

        forwarders.awaitDelivered(forwarders.produced);
        assertThat(forwarders.calls.size() - 322).isLessThan(50);
        assertThat(forwarders.calls.stream()
                        .filter(call -> call.by().equals(standby.name()))
                        .findFirst()
                        .orElseThrow()
                        .at())
                .isLessThan(killedAt + 5_000);
        assertThat(forwarders.status(standby).delivered()).isEqualTo(322);
    }

    @Test
    void aReplicaWithAnEmptyFolderCarriesOnFromWhatTheStreamNoLongerHas() {
        Machine old = forwarders.add();
        forwarders.register(old, "dry");
        forwarders.answers.put("c5", CallResult.answered(404));
        forwarders.produce("dry", 10);
        runFor(20_000);
        forwarders.site.broker.retain(Topic.COMPOSITES, 0);
        forwarders.site.broker.retain(Topic.LOG, 0);

        Machine fresh = forwarders.add();
        old.life().kill();
        forwarders.answers.clear();

        forwarders.awaitDelivered(forwarders.produced);
        assertThat(forwarders.delivered()).isEqualTo(forwarders.produced);
        assertThat(store(fresh).ids()).isEqualTo(forwarders.produced);
    }

    @ParameterizedTest
    @EnumSource(names = {"LOG", "COMPOSITES"})
    void aSinkStartsWhereItWasAnsweredThoughTheSurvivorLags(Topic lagging) {
        forwarders.retention = Duration.ofSeconds(1);
        startTwo();
        forwarders.at(standby).bus().holdBack(lagging);
        forwarders.produce("dry", 5);
        forwarders.register(holder, "dry");
        holder.life().kill();
        List<String> after = forwarders.produce("dry", 5);
        runFor(300_000);

        forwarders.at(standby).bus().release();
        forwarders.awaitDelivered(after);
    }

    @Test
    void aHolderThatHasYetToHearOfWiderRulesPassesNothingOver() {
        startTwo();
        forwarders.register(holder, "dry");
        forwarders.at(holder).bus().holdBack(Topic.LOG);
        forwarders.register(standby, "dry", "wet");
        forwarders.produce("wet", 3);
        forwarders.produce("dry", 3);
        runFor(10_000);

        forwarders.at(holder).bus().release();
        forwarders.awaitDelivered(forwarders.produced);
    }

    @Test
    void aFailureShowsAndCanBeSkippedAtAReplicaThatDoesNotDeliver() {
        startTwo();
        forwarders.register(holder, "dry");
        forwarders.answers.put("c1", CallResult.answered(404));
        forwarders.produce("dry", 3);
        runFor(5_000);

        assertThat(forwarders.status(standby).state()).isEqualTo("blocked");
        assertThat(forwarders.status(standby).lag()).isEqualTo(2);
        assertThat(forwarders.status(standby).lastError().compositeId()).isEqualTo("c1");
        assertThat(standby.parts().replica().self().problems()).containsExactly("failing sinks: archive");
        Sinks sinks = forwarders.at(standby).forwarder().sinks();
        assertThat(sinks.skip(forwarders.sink(standby), "c2")).isEmpty();
        assertThat(sinks.skip(forwarders.sink(standby), "c1")).isPresent();

        forwarders.awaitDelivered(List.of("c0", "c2"));
        assertThat(forwarders.status(holder).skipped()).isEqualTo(1);
        assertThat(standby.parts().replica().self().problems()).containsExactly("sinks with dead letters: archive");
    }

    @Test
    void retentionSparesABacklogAtEveryReplicaUntilTheSinkIsDeleted() {
        forwarders.retention = Duration.ofSeconds(1);
        startTwo();
        forwarders.register(holder, "dry");
        forwarders.answers.put("c2", CallResult.answered(404));
        forwarders.produce("dry", 4);
        runFor(60_000);
        assertThat(store(standby).ids()).isEqualTo(store(holder).ids()).containsExactly("c2", "c3");

        forwarders.site.publish(Topic.LOG, DefinitionChange.delete("r9", Kind.SINK, "archive"));
        runFor(10_000);
        assertThat(store(standby).ids()).isEqualTo(store(holder).ids()).isEmpty();
    }

    @Test
    void whatFollowsATailThatWasLostDuringARestartWaitsForIt() {
        Machine only = forwarders.add();
        forwarders.register(only, "dry");
        forwarders.produce("dry", 3);
        runFor(10_000);
        only.life().kill();
        runFor(1_000);
        forwarders.produce("dry", 3);
        forwarders.site.broker.loseTail(Topic.COMPOSITES, 500);
        forwarders.produce("dry", 3);

        only.start();
        forwarders.awaitDelivered(forwarders.produced);
    }

    @Test
    void aStartThatTheStreamLostIsRestoredByTheReplicaThatAnswered() {
        startTwo();
        holder.parts().bus().cut(true);
        forwarders.register(standby, "dry");
        standby.life().kill();
        forwarders.site.broker.loseTail(Topic.COMPOSITES, 1_000);
        forwarders.produce("dry", 5);
        forwarders.at(holder).bus().holdBack(Topic.LOG);
        holder.parts().bus().cut(false);
        runFor(10_000);
        forwarders.at(holder).bus().release();
        runFor(10_000);
        assertThat(forwarders.calls).isEmpty();

        standby.start();
        forwarders.awaitDelivered(forwarders.produced);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyCompositeEventArrivesInOrderWhateverFails(int seed) {
        forwarders.close();
        forwarders = new SimulatedForwarders(seed);
        startTwo();
        forwarders.add();
        forwarders.register(standby, "dry");
        forwarders.site.broker.unruly(true);
        for (int round = 0; round < 5; round++) {
            forwarders.produce("dry", 40);
            harm(forwarders.site.world.random());
            forwarders.produce("dry", 10);
            runFor(forwarders.site.world.random().nextInt(8_000));
            forwarders.site.machines("forwarder").forEach(forwarders::awaitReady);
        }
        forwarders.awaitDelivered(forwarders.produced);
        runFor(60_000);
        for (Machine machine : forwarders.site.machines("forwarder")) {
            assertThat(store(machine).ids()).isEqualTo(forwarders.produced);
            assertThat(forwarders.status(machine).lag()).isZero();
        }
    }

    static IntStream seeds() {
        return IntStream.rangeClosed(1, Integer.getInteger("meerkat.seeds", 20));
    }

    private void harm(SplittableRandom random) {
        Machine victim = forwarders.site.machines("forwarder").get(random.nextInt(3));
        switch (random.nextInt(6)) {
            case 0 -> victim.start();
            case 1 -> {
                victim.wipe();
                victim.start();
            }
            case 2 -> {
                victim.life().freeze();
                forwarders.produce("dry", 10);
                runFor(6_000);
                victim.life().thaw();
            }
            case 3 -> forwarders.site.broker.loseTail(Topic.COMPOSITES, random.nextInt(1_000));
            case 4 -> forwarders.site.broker.loseTail(Topic.COMPOSITES, forwarders.site.world.now());
            default -> {
                forwarders
                        .site
                        .machines("forwarder")
                        .forEach(machine -> machine.life().kill());
                forwarders.site.broker.loseTail(Topic.COMPOSITES, random.nextInt(1_000));
                forwarders.site.machines("forwarder").forEach(Machine::start);
            }
        }
    }
}
