package io.meerkat.producer.acting;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.messages.execution.Attempt;
import io.meerkat.messages.execution.Execution;
import io.meerkat.messages.execution.ExecutionStatus;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.producer.acting.Farm.Hit;
import io.meerkat.replication.testing.Machine;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever befalls the producers, no dose is given twice, no page is missed and no pump stays on. */
class RandomFaultsTest {
    private static final int ROUNDS = 10;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("producer.seeds", 24));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void thePromisesHold(long seed) {
        try (var farm = new Farm(seed, (int) (seed % 4))) {
            farm.define(
                    "water",
                    "'steps': [/on, {'wait': '4s'}, /half, {'wait': '1s'}], 'finally': [/off], 'expiresAfter': '1h'");
            farm.define("dose", "'steps': [/dose], 'delivery': 'at-most-once', 'expiresAfter': '1h'");
            farm.define("page", "'steps': [/page], 'expiresAfter': '1h'");
            farm.site.broker.unruly(true);
            var random = new SplittableRandom(seed);
            for (int round = 0; round < ROUNDS; round++) {
                List.of("/on", "/dose", "/off").forEach(path -> farm.delays(path, random.nextLong(1_500)));
                farm.fire("k" + random.nextInt(4), "dose", "water", "page");
                farm.world.runFor(random.nextLong(3_000));
                harm(farm, random);
            }
            farm.site.broker.unruly(false);
            farm.producers().forEach(Machine::start);

            List<Execution> executions = farm.settle();

            assertThat(executions)
                    .hasSize(3 * ROUNDS)
                    .extracting(Execution::status)
                    .doesNotContain(ExecutionStatus.EXPIRED);
            assertThat(farm.outcomes())
                    .hasSize(3 * ROUNDS)
                    .filteredOn("page succeeded"::equals)
                    .hasSize(ROUNDS);
            assertThat(farm.hits("/dose")).extracting(Hit::composite).doesNotHaveDuplicates();
            assertThat(farm.hits("/page").stream().map(Hit::idempotencyKey).distinct())
                    .hasSize(ROUNDS);
            for (Hit on : farm.hits) {
                if (on.path().equals("/on") || on.path().equals("/half")) {
                    assertThat(farm.hits("/off"))
                            .as("after %s", on)
                            .anyMatch(off -> off.composite().equals(on.composite()) && off.at() >= on.at());
                }
            }
        }
    }

    /** Each key has a relay that a raise switches on and a clear switches off, and a pump that a raise runs for a while. */
    @ParameterizedTest
    @MethodSource("seeds")
    void relaysThatComeAndGoEndInTheStateOfTheirAlarms(long seed) {
        try (var farm = new Farm(seed, (int) (seed % 4))) {
            farm.define("heat", "'steps': [/heat]");
            farm.define("rest", "'steps': [/rest]");
            farm.define("water", "'steps': [/on, {'wait': '40s'}], 'finally': [/off]");
            var random = new SplittableRandom(seed);
            List<String> paths = List.of("/heat", "/rest", "/on", "/off");
            Map<String, Boolean> active = new TreeMap<>();
            for (int round = 0; round < 2 * ROUNDS; round++) {
                paths.forEach(path -> farm.answers(path, random.nextBoolean() ? Farm.OK : Farm.AWAY));
                String key = "k" + random.nextInt(3);
                if (active.merge(key, true, (was, unused) -> !was)) {
                    farm.fire(CompositeEvent.State.RAISED, key, "heat", "water");
                } else {
                    farm.fire(CompositeEvent.State.CLEARED, key, "rest");
                }
                farm.world.runFor(random.nextLong(45_000));
                if (random.nextInt(3) == 0) {
                    harm(farm, random);
                }
            }
            paths.forEach(path -> farm.answers(path, Farm.OK));
            farm.producers().forEach(Machine::start);
            farm.world.runFor(120_000);
            List<Execution> executions = farm.settle();

            active.forEach((key, raised) -> {
                List<String> landed = farm.hits.stream()
                        .filter(hit -> hit.key().equals(key) && hit.answer().equals(Farm.OK))
                        .map(Hit::path)
                        .toList();
                assertThat(lastOf(landed, "/on", "/off"))
                        .as("the pump of %s", key)
                        .isEqualTo("/off");
                Execution last = executions.stream()
                        .filter(one ->
                                one.cause().key().equals(key) && !one.action().equals("water"))
                        .reduce((one, later) -> later)
                        .orElseThrow();
                // A call that a fault has cut off may have worked, and so is not repeated for long.
                if (last.attempts().stream().noneMatch(attempt -> attempt.endedAs(Attempt.Result.INTERRUPTED))) {
                    assertThat(lastOf(landed, "/heat", "/rest"))
                            .as("the relay of %s", key)
                            .isEqualTo(raised ? "/heat" : "/rest");
                }
            });
        }
    }

    private static String lastOf(List<String> paths, String on, String off) {
        return paths.stream()
                .filter(path -> path.equals(on) || path.equals(off))
                .reduce(off, (one, later) -> later);
    }

    private static void harm(Farm farm, SplittableRandom random) {
        Machine any = farm.producers().get(random.nextInt(farm.producers().size()));
        Machine victim = random.nextBoolean()
                ? any
                : farm.producers().stream().filter(Farm::holds).findFirst().orElse(any);
        switch (random.nextInt(5)) {
            case 0 -> victim.life().kill();
            case 1 -> victim.life().killWithin(10);
            case 2 -> victim.life().freeze();
            case 3 -> victim.parts().bus().cut(true);
            default -> farm.site.broker.stop();
        }
        farm.world.runFor(random.nextLong(25_000));
        farm.site.broker.start();
        victim.parts().bus().cut(false);
        victim.life().thaw();
        farm.world.runFor(random.nextLong(4_000));
        farm.producers().stream().filter(one -> one.life().isDead()).forEach(Machine::start);
    }
}
