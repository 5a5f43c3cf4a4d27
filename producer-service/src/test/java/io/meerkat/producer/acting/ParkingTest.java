package io.meerkat.producer.acting;

import static io.meerkat.model.event.CompositeEvent.State.CLEARED;
import static io.meerkat.model.event.CompositeEvent.State.MATCHED;
import static io.meerkat.model.event.CompositeEvent.State.RAISED;
import static io.meerkat.producer.acting.Farm.AWAY;
import static io.meerkat.producer.acting.Farm.WATERING;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.messages.Signal;
import io.meerkat.messages.execution.Execution;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.producer.testing.SimulatedProducer;
import io.meerkat.replication.testing.Machine;
import java.time.Duration;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.util.unit.DataSize;

/** The promises that must still hold while FINALs are parked in the journal. All times are simulated. */
class ParkingTest {
    /** Memory holds some hundred executions. */
    private final Farm farm = new Farm(
            7, 2, new ExecutionSettings(Duration.ofDays(7), 16, 8, DataSize.ofKilobytes(256), Duration.ofSeconds(10)));

    @BeforeEach
    void define() {
        farm.define("page", "'steps': [/page]");
        farm.define("on", "'steps': [/on]");
        farm.define("off", "'steps': [/off]");
        farm.define("water", WATERING);
    }

    @AfterEach
    void close() {
        farm.close();
    }

    @Test
    void anotherRuleIsCalledAtOnceAfterSomeOfAFloodHasBeenLetIn() {
        farm.delays("/page", 5_000);
        flood(MATCHED, 1_000, i -> "k" + i, "page");
        farm.runFor(Duration.ofMinutes(2));

        long firedAt = farm.world.now();
        farm.send("1", farm.signal("full", MATCHED, "tank", farm.now(), "off"));
        farm.runFor(Duration.ofMinutes(12));

        assertThat(farm.awaitHit("/off").at() - firedAt).isLessThan(1_000);
    }

    @Test
    void pagesThatAreOwedDoNotKeepAnotherKeysPumpOn() {
        farm.fire(RAISED, "7", "on");
        farm.awaitHit("/on");
        farm.answers("/page", AWAY);
        flood(RAISED, 150, i -> "k" + i, "page");
        farm.runFor(Duration.ofMinutes(1));

        farm.fire(CLEARED, "7", "off");
        farm.runFor(Duration.ofMinutes(10));

        assertThat(farm.hits("/off")).hasSize(1);
    }

    @Test
    void wateringsThatWereParkedDoNotPileUp() {
        long firedAt = farm.world.now();
        for (int i = 0; i < 12; i++) {
            flood(MATCHED, 100, unused -> "7", "water");
            farm.world.runFor(1_100);
        }
        farm.runFor(Duration.ofMinutes(20));

        assertThat(farm.hits("/on").stream()
                        .mapToLong(hit -> hit.at() - firedAt)
                        .max()
                        .orElseThrow())
                .as("the last start, against expiresAfter")
                .isLessThan(Duration.ofMinutes(6).toMillis());
    }

    @Test
    void aPeerThatComesBackDuringAFloodAddsNoSecondCopyOfAnOldExecution() {
        farm.fire("7", "on");
        farm.settle();
        Machine stays = farm.holder();
        Machine leaves = farm.producers().get(1 - farm.producers().indexOf(stays));
        leaves.life().kill();
        farm.runFor(Duration.ofMinutes(6));
        farm.fire("7", "off");
        farm.settle();
        farm.delays("/page", 5_000);
        flood(MATCHED, 1_000, i -> "k" + i, "page");

        leaves.start();
        farm.world.runFor(10_000);

        assertThat(SimulatedProducer.executionsAt(stays))
                .extracting(Execution::action)
                .filteredOn("on"::equals)
                .hasSize(1);
    }

    private void flood(CompositeEvent.State state, int count, IntFunction<String> key, String action) {
        farm.send(
                "1",
                IntStream.range(0, count)
                        .mapToObj(i -> farm.alarm(state, key.apply(i), action))
                        .toArray(Signal.Final[]::new));
    }
}
