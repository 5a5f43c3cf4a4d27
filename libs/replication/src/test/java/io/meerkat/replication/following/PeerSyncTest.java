package io.meerkat.replication.following;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Topic;
import io.meerkat.messages.LogRecord;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.testing.FollowerBuilder;
import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.SimulatedSite;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PeerSyncTest {
    private final SimulatedSite site = new SimulatedSite(1);
    private final Map<Machine, Tally> tallies = new HashMap<>();

    /** The ids that a follower has read, saved with its bookmark. */
    private static final class Tally implements FollowerBuilder.SharedState {
        List<String> ids = new ArrayList<>();
        List<String> saved = List.of();
        Bookmark bookmark = Bookmark.START;
        Follower follower;
        boolean refuses;

        @Override
        public void writeTo(OutputStream out, Runnable pinned) throws IOException {
            if (refuses) {
                throw new IOException("the disk is full");
            }
            out.write(String.join(",", ids).getBytes(UTF_8));
        }

        @Override
        public void replaceFrom(InputStream in, Bookmark place) throws IOException {
            ids = new ArrayList<>(List.of(new String(in.readAllBytes(), UTF_8).split(",", -1)));
        }
    }

    private Machine replica() {
        return site.start("barn", parts -> {
            Tally tally = parts.machine().kept(Tally.class, Tally::new);
            tallies.put(parts.machine(), tally);
            tally.ids = new ArrayList<>(tally.saved);
            tally.follower = parts.follower("barn.tally", Topic.LOG)
                    .from(() -> tally.bookmark)
                    .on(LogRecord.Check.class, (check, place) -> tally.ids.add(check.id()))
                    .checkpoint(Duration.ofSeconds(1), bookmark -> {
                        tally.saved = List.copyOf(tally.ids);
                        tally.bookmark = bookmark;
                    })
                    .register(tally);
        });
    }

    private void publish(String... ids) {
        site.awaitReady();
        Stream.of(ids).forEach(id -> site.publish(Topic.LOG, new LogRecord.Check(id)));
        site.world.runFor(2_000);
    }

    private List<String> idsOf(Machine machine) {
        site.awaitReady();
        return tallies.get(machine).ids;
    }

    private Follower.Status statusOf(Machine machine) {
        return tallies.get(machine).follower.status();
    }

    @Test
    void anEmptyReplicaCopiesAStateOfManyChunksThoughNotesAreLost() {
        replica();
        String large = "x".repeat(20 << 18);
        publish("a", large, "b", "c");
        site.broker.retain(Topic.LOG, 0);
        site.broker.unruly(true);

        Machine empty = replica();
        assertThat(statusOf(empty).state()).isEqualTo(Heartbeat.State.SYNCING);
        site.awaitReady();
        publish("d");

        assertThat(idsOf(empty).equals(List.of("a", large, "b", "c", "d"))).isTrue();
        assertThat(statusOf(empty).gaps()).isZero();
    }

    @Test
    void aReaderThatRetentionOvertookHandlesNothingPastTheGapButCopies() {
        replica();
        Machine away = replica();
        publish("a");
        away.life().kill();
        publish("b", "c", "d", "e");
        site.broker.retain(Topic.LOG, 0);

        away.start();

        assertThat(idsOf(away)).containsExactly("a", "b", "c", "d", "e");
        assertThat(statusOf(away))
                .extracting(Follower.Status::gaps, Follower.Status::syncs)
                .containsExactly(0L, 1L);
    }

    @Test
    void withNoPeerTheGapIsReportedAndItIsMendedWhenOneReturns() {
        Machine whole = replica();
        publish("a", "b", "c", "d");
        whole.life().kill();
        site.broker.retain(Topic.LOG, 0);

        Machine empty = replica();
        assertThat(idsOf(empty)).containsExactly("d");
        assertThat(empty.parts().replica().self().problems())
                .singleElement()
                .asString()
                .contains("barn.tally", "Retention");

        whole.start();
        site.world.runFor(10_000);

        assertThat(idsOf(empty)).isEqualTo(idsOf(whole)).containsExactly("a", "b", "c", "d");
        assertThat(empty.parts().replica().self().problems()).isEmpty();
    }

    @Test
    void theFirstToBootDoesNotCrossAGapBeforeItsPeerIsBack() {
        Machine whole = replica();
        Machine stale = replica();
        publish("a");
        stale.life().kill();
        publish("b", "c", "d", "e");
        whole.life().kill();
        site.broker.retain(Topic.LOG, 0);

        stale.start();
        site.world.runFor(20_000);
        assertThat(tallies.get(stale).ids).containsExactly("a");
        whole.start();

        assertThat(idsOf(stale)).containsExactly("a", "b", "c", "d", "e");
        assertThat(statusOf(stale).gaps()).isZero();
    }

    @Test
    void allComeToHaveWhatOneHadReadOfALostTail() {
        Machine witness = replica();
        Machine other = replica();
        publish("a");
        other.life().kill();
        publish("b", "c", "d");
        site.broker.loseTail(Topic.LOG, 3_000);

        other.start();
        witness.start();
        site.world.runFor(10_000);
        publish("e");

        assertThat(idsOf(other)).isEqualTo(idsOf(witness)).containsExactly("a", "b", "c", "d", "e");
    }

    @Test
    void aDonorThatCannotGiveIsPassedOver() {
        List<Machine> donors = List.of(replica(), replica());
        publish("a", "b", "c", "d");
        site.broker.retain(Topic.LOG, 0);

        for (Machine broken : donors) {
            donors.forEach(donor -> tallies.get(donor).refuses = donor.equals(broken));
            Machine empty = replica();

            assertThat(idsOf(empty)).containsExactly("a", "b", "c", "d");
            empty.life().kill();
        }
    }

    @Test
    void whenNoDonorCanGiveItSaysWhyAndTriesAgainLater() {
        Machine donor = replica();
        publish("a", "b", "c", "d");
        site.broker.retain(Topic.LOG, 0);
        tallies.get(donor).refuses = true;

        Machine empty = replica();
        site.awaitReady();
        assertThat(statusOf(empty).reason()).contains("SYNC from barn1 failed");

        tallies.get(donor).refuses = false;
        site.world.runFor(40_000);
        assertThat(idsOf(empty)).containsExactly("a", "b", "c", "d");
    }

    @Test
    void aDamagedOrLaterNoteIsRefused() {
        var random = new Random(1);
        byte[] whole = new SyncNote.Ask("transfer", "address", 7, "barrier").encode();
        for (int round = 0; round < 200; round++) {
            byte[] cut = Arrays.copyOf(whole, random.nextInt(whole.length));
            assertThatThrownBy(() -> SyncNote.decode(cut)).isInstanceOf(IOException.class);
        }
        whole[3] = 2;
        assertThatThrownBy(() -> SyncNote.decode(whole)).hasMessageContaining("later release");
    }
}
