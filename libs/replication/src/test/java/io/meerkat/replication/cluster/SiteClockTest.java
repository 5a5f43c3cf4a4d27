package io.meerkat.replication.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.SimulatedSite;
import io.meerkat.replication.testing.World;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SiteClockTest {
    private static final long HOUR = Duration.ofHours(1).toMillis();

    private final SimulatedSite site = new SimulatedSite(1);
    private final Map<Machine, SiteClock> clocks = new HashMap<>();

    private Machine start(String service, long skew) {
        Machine machine = site.start(service, parts -> clocks.put(parts.machine(), new SiteClock(parts.replica())));
        machine.skew(skew);
        site.world.runFor(3_000);
        return machine;
    }

    private long errorOf(Machine machine) {
        return Math.abs(clocks.get(machine).now() - World.EPOCH - site.world.now());
    }

    @Test
    void aProducerIn1970GoesByTheReceiversAndItsJumpToTodayIsNoStep() {
        start("receiver", 0);
        Machine producer = start("producer", -World.EPOCH);
        assertThat(errorOf(producer)).isLessThan(100);
        assertThat(clocks.get(producer).problem()).get().asString().contains("clock", "behind the receivers'");
        long stepped = clocks.get(producer).read().stepped();

        producer.skew(0);

        assertThat(clocks.get(producer).read().stepped()).isEqualTo(stepped);
        assertThat(clocks.get(producer).problem()).isEmpty();
    }

    @Test
    void aLoneNodeIn1970SaysSoAndReportsItsJump() {
        Machine lone = start("receiver", -World.EPOCH);
        assertThat(lone.parts().replica().self().problems())
                .singleElement()
                .asString()
                .contains("clock has not been set", "1970");

        lone.skew(0);

        assertThat(errorOf(lone)).isZero();
        assertThat(clocks.get(lone).lastStep().orElseThrow().millis()).isEqualTo(World.EPOCH);
        assertThat(lone.parts().replica().self().problems()).isEmpty();
    }

    @Test
    void aNewReceiverWithAWrongClockMovesNobodyUntilItHasAMajority() {
        start("receiver", 0);
        Machine producer = start("producer", 0);

        Machine wrong = start("receiver", HOUR);
        assertThat(errorOf(producer)).isZero();
        assertThat(clocks.get(wrong).problem()).get().asString().contains("ahead of");

        start("receiver", HOUR);
        assertThat(errorOf(producer)).isGreaterThan(HOUR - 100);
    }

    @Test
    void heartbeatsThatWaitedOutAFreezeSetNoClock() {
        start("receiver", 0);
        Machine producer = start("producer", 0);

        producer.life().freeze();
        site.world.runFor(60_000);
        producer.life().thaw();
        site.world.runFor(5_000);

        assertThat(clocks.get(producer).lastStep()).isEmpty();
    }
}
