package io.meerkat.replication.following;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.messages.Message;
import io.meerkat.replication.testing.Connection;
import io.meerkat.replication.testing.Life;
import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.SimulatedSite;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaseTest {
    private final Map<Machine, Lease> leases = new LinkedHashMap<>();
    private SimulatedSite site = new SimulatedSite(1);

    private Machine contender() {
        return site.start("pump", parts -> {
            leases.put(
                    parts.machine(),
                    parts.follower("pump.log", Topic.LOG).register().lease("pump"));
        });
    }

    /** Asks every running replica, as one with work to do would. */
    private List<Machine> acting() {
        return leases.keySet().stream()
                .filter(machine ->
                        machine.life().isRunning() && leases.get(machine).mayAct())
                .toList();
    }

    private Machine holder() {
        site.await("a holder", () -> !acting().isEmpty());
        return acting().get(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"killed", "frozen", "cut off"})
    void anotherActsWithinFiveSecondsOfTheHolderBeing(String fate) {
        Stream.generate(this::contender).limit(3).forEach(machine -> site.awaitReady());
        Machine first = holder();

        switch (fate) {
            case "killed" -> first.life().kill();
            case "frozen" -> first.life().freeze();
            default -> first.parts().bus().cut(true);
        }

        assertThat(site.world.runUntil(() -> acting().stream().anyMatch(other -> !other.equals(first)), 5_000))
                .isTrue();
        first.life().thaw();
        assertThat(acting()).hasSize(1).doesNotContain(first);
    }

    @Test
    void aNewcomerLeavesTheLeaseWhereItIsAndAnIdleHolderWritesNothing() {
        contender();
        Machine first = holder();
        site.world.runFor(5_000);
        int claims = site.broker.messages(Topic.LOG, Message.Claim.class).size();

        contender();
        site.world.runFor(60_000);

        assertThat(site.broker.messages(Topic.LOG, Message.Claim.class)).hasSize(claims);
        assertThat(holder()).isSameAs(first);
    }

    @Test
    void aHolderThatIsNoLongerFitHandsOver() {
        contender();
        contender();
        Machine first = holder();

        leases.get(first).onlyWhile(() -> false);

        assertThat(holder()).isNotSameAs(first);
    }

    @Test
    void twoNeverActAtOnceAndOneAlwaysComesToAct() {
        for (long seed = 0; seed < 20; seed++) {
            leases.clear();
            site = new SimulatedSite(seed);
            site.broker.unruly(true);
            List<Machine> all = List.of(contender(), contender(), contender());
            for (int round = 0; round < 15; round++) {
                Machine victim = all.get(site.world.random().nextInt(all.size()));
                Life life = victim.life();
                Connection bus = victim.parts().bus();
                switch (site.world.random().nextInt(4)) {
                    case 0 -> victim.start();
                    case 1 -> life.freeze();
                    case 2 -> bus.cut(true);
                    default -> victim.skew(site.world.random().nextLong(-100_000, 100_000));
                }
                site.world.after(site.world.random().nextLong(6_000), () -> {
                    bus.cut(false);
                    life.thaw();
                });
                for (int look = site.world.random().nextInt(300); look > 0; look--) {
                    site.world.runFor(20);
                    assertThat(acting()).as("seed %d", seed).hasSizeLessThan(2);
                }
            }
            holder();
        }
    }
}
