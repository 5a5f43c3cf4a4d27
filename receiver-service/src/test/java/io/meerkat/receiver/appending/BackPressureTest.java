package io.meerkat.receiver.appending;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Delivery;
import io.meerkat.bus.Topic;
import io.meerkat.messages.LogRecord.Tick;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Heartbeat.State;
import io.meerkat.replication.testing.Machine;
import io.meerkat.web.ApiException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.http.HttpStatus;
import org.springframework.util.unit.DataSize;

/** A real receiver, and deciders that read at a set speed and say so in their heartbeats. */
class BackPressureTest {
    private static final int KB = 1_000;
    private static final int MB = 1_000_000;
    private static final int TURN_MILLIS = 200;
    private static final int TURNS_A_SECOND = 1_000 / TURN_MILLIS;

    private final Receivers receivers = new Receivers(1);
    private Machine receiver;
    private int posts;
    private int refusals;

    private final class Decider {
        final Machine machine;
        final Queue<Delivery> unread = new ArrayDeque<>();
        State state = State.FOLLOWING;
        long bytesASecond;
        long mostUnread;

        private long earned;
        private Delivery last;

        Decider(long bytesASecond) {
            this.bytesASecond = bytesASecond;
            machine = receivers.site.start("decider", parts -> {
                parts.follower("log", Topic.LOG).register().watch(unread::add);
                parts.followers().runBeside(parts.life().worker("deciding", this::read));
                parts.replica()
                        .contribute(draft -> draft.readers()
                                .put(
                                        "decider.engine",
                                        last == null
                                                ? new Heartbeat.Reader(Topic.LOG, state, 0, 0, null)
                                                : new Heartbeat.Reader(
                                                        Topic.LOG,
                                                        state,
                                                        last.epoch(),
                                                        last.offset(),
                                                        last.lineage())));
            });
        }

        long unreadBytes() {
            return unread.stream().mapToLong(message -> message.body().length).sum();
        }

        private long read() {
            mostUnread = Math.max(mostUnread, unreadBytes());
            earned = unread.isEmpty() ? 0 : earned + bytesASecond / TURNS_A_SECOND;
            while (!unread.isEmpty() && earned >= unread.element().body().length) {
                last = unread.remove();
                earned -= last.body().length;
            }
            return TURN_MILLIS;
        }
    }

    @AfterEach
    void nothingHasThrown() {
        assertThat(receivers.site.faults()).isEmpty();
        receivers.close();
    }

    private void start() {
        receiver = receivers.start();
        receivers.site.awaitReady();
        receivers.pass(2_000);
    }

    /** Returns how many of the posts were refused. */
    private int send(int bytesASecond, int seconds) {
        int before = refusals;
        for (int turn = 0; turn < seconds * TURNS_A_SECOND; turn++) {
            refusals += isRefused(bytesASecond / TURNS_A_SECOND) ? 1 : 0;
            receivers.pass(TURN_MILLIS);
        }
        return refusals - before;
    }

    private boolean isRefused(int bytes) {
        Throwable failure = receivers
                .post(receiver, "s" + posts++, bytes)
                .handle((done, thrown) -> thrown)
                .getNow(null);
        if (failure != null) {
            assertThat(failure).cause().isInstanceOfSatisfying(ApiException.class, refusal -> {
                assertThat(refusal.status()).isEqualTo(HttpStatus.TOO_MANY_REQUESTS);
                assertThat(refusal).hasMessageContaining("the deciders are behind");
            });
        }
        return failure != null;
    }

    @Test
    void sendersAreSlowedUntilTheDeciderHasCaughtUpAndTicksGoOn() {
        var decider = new Decider(0);
        start();
        assertThat(send(500 * KB, 10)).as("at first").isZero();
        assertThat(send(500 * KB, 5)).isPositive();
        int ticks = receivers.log(Tick.class).size();

        assertThat(send(500 * KB, 5)).isEqualTo(5 * TURNS_A_SECOND);
        assertThat(receivers.log(Tick.class))
                .last()
                .satisfies(tick -> assertThat(tick.stamp().slowing()).isEqualTo(BackPressure.REASON));
        assertThat(receivers.log(Tick.class)).hasSizeGreaterThanOrEqualTo(ticks + 4);
        assertThat(receiver.parts().replica().self().problems()).containsExactly(BackPressure.REASON);

        decider.bytesASecond = 100 * MB;
        receivers.pass(2_000);
        assertThat(send(500 * KB, 2)).isZero();
        assertThat(receiver.parts().replica().self().problems()).isEmpty();
        assertThat(receivers.decided()).isEqualTo(receivers.accepted).hasSize(posts - refusals);
    }

    @Test
    void anUploadGoesOnAtHalfTheDecidersSpeedAndSensorsBesideItAreNotRefused() {
        var decider = new Decider(100 * KB);
        start();
        send(500 * KB, 20);
        long backlog = decider.unreadBytes();
        int refused = 0;

        for (int second = 0; second < 20; second++) {
            refused += send(500 * KB, 1);
            assertThat(isRefused(100)).isFalse();
        }

        assertThat(20 * TURNS_A_SECOND - refused).as("posts of 100 kB").isBetween(8, 12);
        assertThat(decider.unreadBytes()).isLessThan(backlog);
    }

    @Test
    void aBurstThatIsDecidedWithinSecondsIsNotRefused() {
        var unused = new Decider(MB);
        start();

        assertThat(send(2 * MB, 4) + send(100 * KB, 15)).isZero();
    }

    @Test
    void theMostAdvancedLiveDeciderCounts() {
        var stuck = new Decider(0);
        var quick = new Decider(100 * MB);
        start();
        assertThat(send(500 * KB, 15)).isZero();

        quick.machine.life().kill();
        assertThat(send(500 * KB, 6)).isPositive();

        stuck.machine.life().kill();
        receivers.pass(2_500);
        assertThat(send(500 * KB, 6)).isZero();
    }

    @Test
    void aDeciderThatReplaysOrFailsCausesNoRefusal() {
        var decider = new Decider(0);
        decider.state = State.FAILING;
        start();
        assertThat(send(250 * KB, 20)).isZero();

        decider.state = State.CATCHING_UP;
        assertThat(send(250 * KB, 10)).isZero();

        decider.state = State.FOLLOWING;
        decider.bytesASecond = MB;
        assertThat(send(250 * KB, 15)).isZero();
    }

    @Test
    void withoutTheBrokerAllIsSpooled() {
        var unused = new Decider(0);
        start();
        assertThat(send(500 * KB, 15)).isPositive();

        receivers.site.broker.stop();
        receivers.pass(2_500);

        assertThat(send(500 * KB, 5)).isZero();
    }

    @Test
    void retentionOvertakesNoDeciderEvenWhileItReplays() {
        receivers.retention = DataSize.ofMegabytes(8);
        var decider = new Decider(100 * KB);
        decider.state = State.CATCHING_UP;
        start();

        send(MB, 20);

        assertThat(decider.mostUnread).isLessThan(receivers.retention.toBytes() / 2);
    }

    @Test
    void aSpoolLargerThanTheRetentionReachesTheLogAtTheDecidersPace() {
        receivers.retention = DataSize.ofMegabytes(8);
        var decider = new Decider(MB);
        start();
        receivers.site.broker.stop();
        assertThat(send(2 * MB, 8)).isZero();

        receivers.site.broker.start();
        receivers.site.await(
                "the spool to be sent",
                () -> !receivers.clock(receiver).backlog().delayed());
        receivers.pass(2_000);

        assertThat(decider.mostUnread).isLessThan(receivers.retention.toBytes() * 3 / 4);
        assertThat(receivers.decided()).isEqualTo(receivers.accepted).hasSize(posts);
    }
}
