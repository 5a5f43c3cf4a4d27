package io.meerkat.decider.deciding;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Signal;
import io.meerkat.messages.Stamp;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.SimulatedSite;
import io.meerkat.replication.testing.World;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReplicatedDeciderTest {
    private final SimulatedSite site = new SimulatedSite(1);
    private long sequence;

    private Machine decider(String version) {
        Machine machine = site.start("decider", parts -> {
            var options = new Decider.Options(parts.folder(), Duration.ofSeconds(1), version);
            var unused = new Decider(
                    options,
                    parts.replica(),
                    parts.bus(),
                    parts.followers(),
                    parts.definitions(Kind.RULE),
                    parts.meters());
        });
        site.awaitReady();
        return machine;
    }

    /** Gives receipts, as a producer would. */
    private void producer() {
        site.start("producer", parts -> {
            parts.follower("producer.signals", Topic.SIGNALS)
                    .on(Signal.Finals.class, (message, place) -> {})
                    .acknowledging(parts.replica(), () -> {});
        });
    }

    @BeforeEach
    void registerARuleOfTwoSteps() {
        Object rule = Json.parse("""
                {"kind": "rule", "name": "pair", "pattern": [{"name": "a", "type": "a"}, {"name": "b", "type": "b"}]}""");
        site.publish(Topic.LOG, LogRecord.DefinitionChange.put("1", Definition.parse(rule)));
    }

    private void receives(String type, String source) {
        var stamp = new Stamp("receiver", World.EPOCH + sequence, sequence, List.of());
        site.publish(
                Topic.LOG,
                new LogRecord.EventBatch(
                        stamp, sequence++, List.of(new Reading(null, type, source, null, Fields.of(Map.of()))), true));
        site.world.runFor(100);
    }

    private List<String> published() {
        return site.broker.messages(Topic.SIGNALS, Signal.Finals.class).stream()
                .flatMap(message -> message.finals().stream()
                        .map(signal -> signal.composite().key() + " by " + message.engine()))
                .distinct()
                .toList();
    }

    /** Leaves the decider with a snapshot that is sound, but lacks the run that opened in between. */
    private void makeDiverge(Machine decider, Runnable inBetween) {
        var snapshots = new DeciderSnapshots(decider.parts().folder());
        site.world.runFor(2_000);
        DeciderSnapshot before = snapshots.load().orElseThrow().snapshot();
        inBetween.run();
        site.world.runFor(2_000);
        decider.life().kill();
        snapshots.save(before::writeTo, snapshots.load().orElseThrow().bookmark());
    }

    private static double divergences(Machine decider) {
        return decider.parts().meters().counter("meerkat.decider.divergences").count();
    }

    @Test
    void theMajorityRepairsADeciderThatHasDivergedThoughItIsTheOldest() {
        List<Machine> deciders = List.of(decider("1"), decider("1"), decider("1"));
        makeDiverge(deciders.get(0), () -> receives("a", "x"));
        deciders.forEach(decider -> decider.life().kill());
        deciders.get(0).start();
        site.world.runFor(10_000);

        deciders.subList(1, 3).forEach(Machine::start);
        site.world.runFor(15_000);

        assertThat(deciders).extracting(ReplicatedDeciderTest::divergences).containsExactly(1.0, 0.0, 0.0);
        deciders.subList(1, 3).forEach(decider -> decider.life().kill());
        receives("b", "x");
        assertThat(published()).containsExactly("x by 1");
    }

    @Test
    void ofTwoTheOlderIsRight() {
        Machine older = decider("1");
        Machine younger = decider("1");
        makeDiverge(younger, () -> receives("a", "x"));

        younger.start();
        site.world.runFor(5_000);
        older.life().kill();
        receives("b", "x");

        assertThat(published()).containsExactly("x by 1");
        assertThat(younger.parts().replica().self().problems()).isEmpty();
    }

    @Test
    void producersHearOneVersionAndMissNothingWhenItsLastDeciderDies() {
        producer();
        Machine old = decider("1");
        Machine upgraded = decider("2");
        Stream.of("x", "y").forEach(source -> receives("a", source));
        receives("b", "x");
        site.world.runFor(20_000);

        old.life().kill();
        receives("b", "y");
        site.world.runFor(5_000);

        assertThat(published()).containsExactly("x by 1", "y by 2");
        assertThat(divergences(upgraded)).isZero();
    }

    @Test
    void aSnapshotHoldsTheFinalsThatNoProducerHasRecorded() {
        Machine decider = decider("1");
        receives("a", "x");
        receives("b", "x");
        site.world.runFor(5_000);
        decider.life().kill();
        site.broker.loseTail(Topic.SIGNALS, Integer.MAX_VALUE);

        decider.start();
        site.world.runFor(5_000);

        assertThat(published()).containsExactly("x by 1");
    }

    @Test
    void aDeciderWhoseSnapshotsAreBothDamagedCopiesAPeer() throws IOException {
        Machine sound = decider("1");
        Machine damaged = decider("1");
        receives("a", "x");
        site.world.runFor(30_000);
        site.broker.retain(Topic.LOG, 0);
        damaged.life().kill();
        for (String name : List.of("snapshot", "snapshot.previous")) {
            Files.write(damaged.parts().folder().resolve(name), new byte[100]);
        }

        damaged.start();
        site.awaitReady();
        sound.life().kill();
        receives("b", "x");

        assertThat(published()).containsExactly("x by 1");
    }
}
