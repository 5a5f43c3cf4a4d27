package io.meerkat.replication.trouble;

import static io.meerkat.messages.Trouble.Kind.ACTION_FAILED;
import static io.meerkat.messages.Trouble.Kind.SINK_STUCK;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.messages.Trouble;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.SimulatedSite;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TroubleReporterTest {
    private static final long MINUTE = 60_000;

    @AutoClose
    private final SimulatedSite site = new SimulatedSite(1);

    private TroubleReporter troubles;
    private final Machine machine =
            site.start("forwarder", parts -> troubles = new TroubleReporter(parts.replica(), parts.followers()));

    private List<Long> reportedMinutes() {
        return site.broker.messages(Topic.LOG, Trouble.class).stream()
                .map(report -> Math.round((double) report.millis() / MINUTE))
                .toList();
    }

    private List<String> problems() {
        return machine.parts().replica().self().problems();
    }

    @Test
    void nothingIsWrittenWhileThereIsNoTrouble() {
        troubles.end(SINK_STUCK, "archive");
        site.world.runFor(5 * MINUTE);

        assertThat(reportedMinutes()).isEmpty();
    }

    @Test
    void aTroubleIsRenewedEveryMinuteUntilItIsEnded() {
        for (int second = 0; second < 150; second++) {
            troubles.begin(SINK_STUCK, "archive", "stuck for " + second + " s");
            site.world.runFor(1_000);
        }
        assertThat(problems()).containsExactly("stuck for 0 s");

        troubles.end(SINK_STUCK, "archive");
        site.world.runFor(5 * MINUTE);

        assertThat(reportedMinutes()).containsExactly(3L, 3L, 3L, 0L);
        assertThat(problems()).isEmpty();
    }

    @Test
    void aFloodOfLossesIsOneTroubleThatEndsTenMinutesAfterTheLast() {
        troubles.note(ACTION_FAILED, "page", "the first");
        site.world.runFor(MINUTE / 2);
        for (int loss = 0; loss < 10_000; loss++) {
            troubles.note(ACTION_FAILED, "page", "another");
        }

        site.world.runFor(10 * MINUTE - 2_000);
        assertThat(problems()).containsExactly("the first");
        assertThat(reportedMinutes()).hasSize(11).startsWith(10L).doesNotContain(0L);
        site.world.runFor(4_000);

        assertThat(problems()).isEmpty();
        assertThat(reportedMinutes()).hasSize(12).endsWith(0L);
    }

    @Test
    void aTroubleWaitsForTheLastPeerOfAnEarlierRelease() {
        Machine earlier = site.start(
                "receiver",
                parts -> parts.replica().contribute(draft -> draft.facts().remove(Heartbeat.GENERATION)));
        troubles.note(ACTION_FAILED, "page", "failed");
        site.world.runFor(20 * MINUTE);
        assertThat(reportedMinutes()).isEmpty();

        earlier.life().kill();
        site.start("receiver", parts -> {});
        site.world.runFor(MINUTE);

        assertThat(reportedMinutes()).containsExactly(3L, 0L);
    }

    @Test
    void aTroubleThatComesAndGoesWhileTheLogIsAwayIsToldAfterwards() {
        site.broker.stop();
        troubles.begin(SINK_STUCK, "archive", "stuck");
        site.world.runFor(MINUTE);
        troubles.end(SINK_STUCK, "archive");
        site.world.runFor(MINUTE);

        site.broker.start();
        site.world.runFor(MINUTE);

        assertThat(reportedMinutes()).containsExactly(3L, 0L);
    }
}
