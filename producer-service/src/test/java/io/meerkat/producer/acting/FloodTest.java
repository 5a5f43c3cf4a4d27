package io.meerkat.producer.acting;

import static io.meerkat.model.event.CompositeEvent.State.CLEARED;
import static io.meerkat.model.event.CompositeEvent.State.MATCHED;
import static io.meerkat.model.event.CompositeEvent.State.RAISED;
import static io.meerkat.producer.acting.Farm.WATERING;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.messages.Signal;
import io.meerkat.messages.Signal.Cancel.Reason;
import io.meerkat.messages.execution.Execution;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.producer.acting.Farm.Hit;
import io.meerkat.producer.testing.SimulatedProducer;
import io.meerkat.replication.testing.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.FileSystemUtils;
import org.springframework.util.unit.DataSize;

/** More actions than the producer has calls or memory for. All times are simulated. */
class FloodTest {
    /** Memory holds some hundred executions. */
    private final Farm farm = new Farm(
            5, 2, new ExecutionSettings(Duration.ofDays(7), 16, 8, DataSize.ofKilobytes(256), Duration.ofSeconds(10)));

    @BeforeEach
    void define() {
        farm.define("page", "'steps': [/page]");
        farm.define("water", WATERING);
    }

    @AfterEach
    void close() {
        farm.close();
    }

    @Test
    void anotherRuleIsCalledAtOnceAndNothingExpiresForTheBacklog() {
        farm.delays("/page", 5_000);
        flood(MATCHED, 1_000, "page");
        farm.world.runFor(1_000);
        long firedAt = farm.world.now();
        farm.send("1", farm.signal("full", MATCHED, "tank", farm.now(), "page"));
        farm.runFor(Duration.ofMinutes(12));

        assertThat(farm.hits)
                .filteredOn(hit -> hit.key().equals("tank"))
                .singleElement()
                .matches(hit -> hit.at() - firedAt < 100);
        assertThat(farm.outcomes()).hasSize(1_001).containsOnly("page succeeded");
    }

    @ParameterizedTest
    @ValueSource(strings = {"nothing", "restart", "newcomer"})
    void whatIsParkedKeepsItsOrderAndRunsOnce(String meanwhile) {
        farm.delays("/page", 200);
        List<Signal.Final> finals = IntStream.range(0, 1_500)
                .mapToObj(i -> farm.alarm(MATCHED, "k" + i % 10, "page"))
                .toList();
        IntStream.range(0, 15).forEach(i -> {
            farm.send("1", finals.subList(100 * i, 100 * i + 100).toArray(Signal.Final[]::new));
            farm.world.runFor(300);
        });
        assertThat(SimulatedProducer.on(farm.holder()).rows()).hasSizeLessThan(1_000);

        List<Machine> old = farm.producers();
        if (meanwhile.equals("restart")) {
            farm.world.runFor(3_000);
            farm.site.broker.retain(Topic.SIGNALS, 0);
            old.forEach(Machine::start);
        } else if (meanwhile.equals("newcomer")) {
            farm.site.broker.retain(Topic.SIGNALS, 0);
            farm.addProducer();
            farm.site.awaitReady();
            old.forEach(one -> one.life().kill());
        }

        assertThat(farm.outcomes()).hasSize(1_500).containsOnly("page succeeded");
        assertThat(farm.hits).as("only calls that were under way repeat").hasSizeBetween(1_500, 1_508);
        assertThat(farm.hits.stream()
                        .filter(hit -> hit.key().equals("k3"))
                        .map(Hit::composite)
                        .distinct())
                .containsExactlyElementsOf(finals.stream()
                        .filter(one -> one.composite().key().equals("k3"))
                        .map(one -> one.composite().id())
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aClearOrAMuteReachesThePumpsThatAreParked(boolean clears) {
        flood(RAISED, 500, "water");
        if (clears) {
            flood(CLEARED, 500);
        } else {
            farm.site.publish(Topic.SIGNALS, farm.cancellation(null, Reason.MUTED));
        }
        farm.world.runFor(100);
        int started = farm.hits("/on").size();
        farm.world.runFor(2_000);
        farm.producers().forEach(Machine::start);

        assertThat(farm.outcomes())
                .hasSize(500)
                .filteredOn("water cancelled"::equals)
                .hasSize(500 - started);
        assertThat(farm.hits("/on")).hasSize(started).hasSizeLessThan(200);
    }

    @Test
    void offIsSentOnTimeFromMemoryWhileEveryDiskIsFull() {
        farm.fire("7", "water");
        Hit on = farm.awaitHit("/on");
        farm.producers().forEach(one -> SimulatedProducer.on(one).full(true));
        farm.fire("8", "water");

        assertThat(farm.awaitHit("/off").at() - on.at()).isBetween(30_000L, 30_200L);
        assertThat(farm.hits("/on")).hasSize(1);
        farm.producers().forEach(one -> SimulatedProducer.on(one).full(false));
        assertThat(farm.outcomes()).containsExactly("water succeeded", "water succeeded");
    }

    @Test
    void aHolderWhoseDiskIsFullLeavesTheWorkToAPeer() {
        Machine first = farm.holder();
        SimulatedProducer.on(first).full(true);
        farm.fire("7", "water");

        assertThat(farm.awaitHit("/on").by()).isNotEqualTo(first.name());
        assertThat(farm.outcomes()).containsExactly("water succeeded");
    }

    @ParameterizedTest
    @CsvSource({"history, true", "history, false", "journal, true", "journal, false", "snapshot, false"})
    void whatOneStoreLosesIsRebuiltAndNothingRunsAgain(String lost, boolean withPeer) throws IOException {
        flood(CLEARED, 20, "page");
        List<Execution> before = farm.settle();
        farm.runFor(Duration.ofMinutes(11));
        farm.fire("7", "water");
        farm.awaitHit("/on");
        farm.world.runFor(1_000);
        Machine victim = farm.producers().get(0);
        (withPeer ? List.of(victim) : farm.producers())
                .forEach(one -> one.life().kill());
        Path folder = victim.parts().folder().resolve("producer");
        switch (lost) {
            case "history" -> SimulatedProducer.on(victim).history().wipe();
            case "journal" -> FileSystemUtils.deleteRecursively(folder);
            default -> Files.write(folder.resolve("snapshot"), new byte[64]);
        }

        victim.start();
        farm.site.awaitReady();

        assertThat(farm.settle()).hasSize(21).containsAll(before);
        assertThat(farm.hits("/page")).hasSize(20);
        assertThat(farm.paths()).hasSize(22).endsWith("/on", "/off");
    }

    @Test
    void aLoneProducerThatLosesItsJournalSwitchesOffAndDosesNoMore() throws IOException {
        try (var lone = new Farm(5, Farm.ALONE)) {
            lone.define("water", WATERING);
            lone.define("dose", "'steps': [/dose], 'delivery': 'at-most-once'");
            lone.fire("7", "dose", "water");
            lone.awaitHit("/on");
            lone.world.runFor(1_000);
            Machine machine = lone.holder();
            machine.life().kill();
            FileSystemUtils.deleteRecursively(machine.parts().folder().resolve("producer"));
            lone.runFor(Duration.ofMinutes(10));

            machine.start();

            lone.awaitHit("/off");
            assertThat(lone.outcomes()).containsExactly("dose succeeded", "water succeeded");
            assertThat(lone.paths()).containsExactly("/dose", "/on", "/off");
        }
    }

    private void flood(CompositeEvent.State state, int keys, String... actions) {
        farm.send(
                "1",
                IntStream.range(0, keys)
                        .mapToObj(i -> farm.alarm(state, "k" + i, actions))
                        .toArray(Signal.Final[]::new));
    }
}
