package io.meerkat.replication.following;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

class FollowerDelayTest {
    private static final long NOON = 1_767_614_400_000L;

    private long elapsed;
    private final FollowerDelay delay = new FollowerDelay(new Host() {
        @Override
        public long wall() {
            return NOON + elapsed;
        }

        @Override
        public long elapsed() {
            return elapsed;
        }

        @Override
        public String newId() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Worker worker(String name, LongSupplier step) {
            throw new UnsupportedOperationException();
        }
    });

    @Test
    void itGrowsWhileAMessageIsInHandAndEndsWhenNothingMoreComes() {
        delay.begin(NOON - 40_000);
        elapsed += 5_000;
        assertThat(delay.seconds()).isEqualTo(45);

        delay.end();
        elapsed += 1_000;
        assertThat(delay.seconds()).as("between two messages of a backlog").isEqualTo(45);

        elapsed += 1_000;
        assertThat(delay.seconds()).isZero();
    }

    @Test
    void aSenderWhoseClockIsAheadGivesNone() {
        delay.begin(NOON + 3_000);

        assertThat(delay.seconds()).isZero();
    }
}
