package io.meerkat.replication.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Topic;
import io.meerkat.host.CannotStartException;
import io.meerkat.host.RefusedException;
import io.meerkat.messages.LogRecord;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.testing.FollowerBuilder;
import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.SimulatedSite;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When a backup is used and when not, for a stand-in service on a simulated site. */
class RestoreTest {
    private static final Set<String> OTHERS = Set.of("receiver", "decider", "producer", "forwarder");

    @TempDir
    Path folder;

    private final SimulatedSite site = new SimulatedSite(1);
    private Path restore;
    private Backups backups;
    private Machine first;

    /** The ids that a follower has read. It stores each at once. */
    private static final class Tally implements FollowerBuilder.SharedState {
        String ids = "";
        Bookmark bookmark = Bookmark.START;
        boolean refuses;
        boolean stuck;

        @Override
        public void writeTo(OutputStream out, Runnable pinned) throws IOException {
            if (refuses) {
                throw new IOException("the disk is full");
            }
            out.write(ids.getBytes(UTF_8));
        }

        @Override
        public void replaceFrom(InputStream in, Bookmark place) throws IOException {
            if (refuses) {
                throw new IOException("the disk is full");
            }
            ids = new String(in.readAllBytes(), UTF_8);
        }
    }

    private static Tally tally(Machine machine) {
        return machine.kept(Tally.class, Tally::new);
    }

    private Machine replica() {
        return site.start("clustering", parts -> {
            Tally tally = tally(parts.machine());
            parts.definitions();
            parts.follower("clustering.learners", Topic.LOG)
                    .from(() -> tally.bookmark)
                    .on(LogRecord.Check.class, (check, place) -> {
                        if (tally.stuck) {
                            throw new IllegalStateException("the disk is slow");
                        }
                        tally.ids += check.id();
                        tally.bookmark = place.bookmark();
                    })
                    .checkpoint(Duration.ofSeconds(1), bookmark -> tally.bookmark = bookmark)
                    .register(tally);
            var unused = new Restore(restore, parts.folder(), parts.followers(), parts.replica());
        });
    }

    private void publish(String id) {
        site.publish(Topic.LOG, new LogRecord.Check(id));
        site.world.runFor(2_000);
    }

    private Path save(Backups.Backup backup) throws IOException {
        try (backup) {
            site.await("the backup", backup.file()::isDone);
            return Files.write(
                    Files.createTempFile(folder, "", ".backup"),
                    Files.readAllBytes(backup.file().join()));
        }
    }

    /** The backup has "a", the stream keeps only "c", and the first replica alone has "b". */
    @BeforeEach
    void backUpAndGoOn() throws IOException {
        first = replica();
        site.start(
                "decider",
                parts ->
                        backups = new Backups("farm", parts.folder(), parts.followers(), parts.replica(), parts.bus()));
        site.awaitReady();
        publish("a");
        restore = save(backups.take(OTHERS, 0));
        publish("b");
        publish("c");
        site.broker.retain(Topic.LOG, 0);
    }

    @AfterEach
    void close() {
        site.close();
    }

    private String idsOf(Machine machine) {
        site.awaitReady();
        return tally(machine).ids;
    }

    private List<Follower.Status> statuses(Machine machine) {
        site.world.runFor(10_000);
        return machine.parts().followers().all().stream().map(Follower::status).toList();
    }

    @Test
    void aPeerAndAFolderThatHasStateBothGoBeforeTheBackup() throws IOException {
        assertThat(idsOf(replica())).isEqualTo("abc");

        Files.delete(restore);
        assertThat(idsOf(replica())).isEqualTo("abc");
        site.machines().forEach(machine -> machine.life().kill());
        assertThat(idsOf(first.start())).isEqualTo("abc");
    }

    @Test
    void aReplicaRestoredWhileItsPeerWasAwayTakesThatPeersStateOnItsReturn() {
        first.life().kill();
        Machine restored = replica();
        assertThat(idsOf(restored)).isEqualTo("ac");

        first.start();
        site.world.runFor(10_000);

        assertThat(idsOf(restored)).isEqualTo("abc");
    }

    @Test
    void aDamagedBackupStopsTheReplicaWithNothingRestored() throws IOException {
        byte[] whole = Files.readAllBytes(restore);
        Files.write(restore, Arrays.copyOf(whole, whole.length - 1));
        first.wipe();

        assertThat(statuses(first.start())).hasSize(2).allSatisfy(status -> {
            assertThat(status.state()).isEqualTo(Heartbeat.State.STOPPED);
            assertThat(status.reason()).contains(restore.toString(), "cut short");
        });
        assertThat(first.bookmarks().load("clustering.definitions")).isEqualTo(Bookmark.START);

        Files.write(restore, whole);
        assertThat(idsOf(first.start())).isEqualTo("ac");
    }

    @Test
    void aRestoreThatFailsHalfwayNeverRunsAndGoesOnOnlyFromTheSameBackup() throws IOException {
        Path begun = restore;
        Path other = save(backups.take(OTHERS, 1));
        first.wipe();
        tally(first).refuses = true;
        assertThat(statuses(first.start()))
                .extracting(Follower.Status::state)
                .containsExactly(Heartbeat.State.SYNCING, Heartbeat.State.STOPPED);
        tally(first).refuses = false;

        restore = null;
        assertThatThrownBy(first::start)
                .isInstanceOf(CannotStartException.class)
                .hasMessageContaining("begun and not finished");
        restore = other;
        assertThat(statuses(first.start()).get(1).reason()).contains("another backup");
        restore = begun;
        assertThat(idsOf(first.start())).startsWith("a").doesNotContain("b");
        restore = null;
        assertThat(idsOf(first.start())).startsWith("a");
    }

    @Test
    void aBackupWaitsForAReaderThatLagsBehindItsStream() throws IOException {
        tally(first).stuck = true;
        site.publish(Topic.LOG, new LogRecord.Check("d"));
        Backups.Backup backup = backups.take(OTHERS, 0);
        site.world.runFor(200);
        tally(first).stuck = false;
        restore = save(backup);
        publish("e");
        site.broker.retain(Topic.LOG, 0);

        first.wipe();

        assertThat(idsOf(first.start())).isEqualTo("abcde");
    }

    @Test
    void aBackupFailsRatherThanLeaveAServiceOut() throws IOException {
        assertThatThrownBy(() -> backups.take(Set.of("decider"), 0))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("producer, forwarder, receiver");
        assertThatThrownBy(() -> backups.take(Set.of("clusterer"), 0)).hasMessageContaining("without", "clustering");

        tally(first).refuses = true;
        Backups.Backup failing = backups.take(OTHERS, 0);
        assertThatThrownBy(() -> backups.take(OTHERS, 0)).hasMessageContaining("another backup");
        assertThatThrownBy(() -> save(failing)).hasMessageContaining("clustering.learners cannot be copied");
        tally(first).refuses = false;

        Backups.Backup cutOff = backups.take(OTHERS, 0);
        site.broker.stop();
        assertThatThrownBy(() -> save(cutOff)).hasMessageContaining("out of reach");
        site.broker.start();
        site.world.runFor(5_000);
        assertThat(BackupFile.open(save(backups.take(OTHERS, 0))).services()).containsExactly("clustering");
    }
}
