package io.meerkat.receiver.appending;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.messages.LogRecord.Spooled;
import io.meerkat.replication.testing.Machine;
import io.meerkat.sequencer.Release;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Three receivers on a simulated broker, and what a sequencer makes of their log. */
class ManyReceiversTest {
    static LongStream seeds() {
        return LongStream.range(0, 25);
    }

    private static List<Machine> startThree(Receivers rig) {
        List<Machine> receivers = List.of(rig.start(), rig.start(), rig.start());
        rig.pass(3_000);
        return receivers;
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void backlogsComeOutInOrderOfAcceptanceThoughReceiversRestartAndReturnApart(long seed) {
        try (var rig = new Receivers(seed)) {
            List<Machine> receivers = startThree(rig);
            SplittableRandom random = rig.site.world.random();
            rig.site.broker.stop();
            for (int i = 0; i < 100; i++) {
                Machine receiver = receivers.get(random.nextInt(3));
                if (random.nextInt(25) == 0) {
                    receiver.start();
                }
                assertThat(rig.post(receiver, "e" + i)).isNotCompletedExceptionally();
                rig.pass(random.nextInt(1, 900));
            }
            for (Machine receiver : receivers) {
                receiver.parts().bus().cut(true);
                rig.site.world.after(
                        random.nextInt(8_000), () -> receiver.parts().bus().cut(false));
            }
            rig.site.broker.start();
            rig.pass(12_000);

            assertThat(rig.decided()).hasSize(100).isEqualTo(rig.accepted);
            assertThat(rig.releases()).noneMatch(each -> each.straggler() || each.gap() > 0 || each.step() != 0);
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void whateverFailsEachAcceptedEventIsDecidedOnceAndNoneTwice(long seed) {
        try (var rig = new Receivers(seed)) {
            List<Machine> receivers = startThree(rig);
            SplittableRandom random = rig.site.world.random();
            rig.site.broker.unruly(true);
            long lossAt = 0;
            for (int i = 0; i < 300; i++) {
                Machine receiver = receivers.get(random.nextInt(3));
                switch (random.nextInt(60)) {
                    case 0 -> receiver.life().killWithin(3);
                    case 1 -> receiver.life().freeze();
                    case 2 -> receiver.parts().bus().cut(true);
                    case 3 -> rig.site.broker.stop();
                    case 4 -> receiver.skew(random.nextLong(-7_200_000, 7_200_000));
                    case 5 -> {
                        // What a power cut left on the disk is not lost by the next.
                        long now = rig.site.world.now();
                        rig.site.broker.loseTail(Topic.LOG, Math.min(now - lossAt, random.nextInt(30_000)));
                        lossAt = now;
                    }
                    case 6, 7, 8, 9, 10, 11, 12, 13 -> mend(rig, receiver);
                    default -> {
                        var unused = rig.post(receiver, "e" + i);
                    }
                }
                rig.pass(random.nextInt(600));
            }
            receivers.forEach(receiver -> receiver.life().thaw());
            for (int round = 0; round < 3; round++) {
                receivers.forEach(receiver -> mend(rig, receiver));
                rig.pass(12_000);
            }

            assertThat(rig.accepted).hasSizeGreaterThan(50);
            assertThat(rig.decided()).doesNotHaveDuplicates().containsAll(rig.accepted);
            assertThat(rig.releases().stream().map(Release::now).toList()).isSorted();
            assertThat(rig.site.faults()).isEmpty();
        }
    }

    private static void mend(Receivers rig, Machine receiver) {
        rig.site.broker.start();
        receiver.life().thaw();
        if (receiver.life().isDead()) {
            receiver.start();
        }
        receiver.parts().bus().cut(false);
    }

    @Test
    void aBacklogLargerThanReadersCanHoldWaitsForTheReceiverThatReturnsLater() {
        try (var rig = new Receivers(1)) {
            List<Machine> receivers = startThree(rig);
            rig.site.broker.stop();
            List<String> sent = new ArrayList<>();
            for (int i = 0; i < 800; i++) {
                boolean rare = i % 40 == 0;
                var unused = rig.post(receivers.get(rare ? 1 : 0), "e" + i, rare ? 1 : 50_000);
                sent.add("e" + i);
                rig.pass(200);
            }
            receivers.get(1).parts().bus().cut(true);
            rig.site.broker.start();
            rig.pass(6_000);
            assertThat(rig.log(Spooled.class).stream()
                            .flatMap(record -> record.batches().stream())
                            .filter(batch -> !batch.readings().isEmpty())
                            .count())
                    .isLessThan(20);
            receivers.get(1).parts().bus().cut(false);
            rig.pass(4_000);

            assertThat(rig.decided()).isEqualTo(sent);
        }
    }
}
