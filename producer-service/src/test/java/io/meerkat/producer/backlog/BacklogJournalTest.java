package io.meerkat.producer.backlog;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The journal gives back the backlog as it was committed, or says that it cannot. */
class BacklogJournalTest {
    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("producer.seeds", 24));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anyRunOfChangesCommitsAndCompactionsReopensAsTheSameBacklog(long seed) throws IOException {
        try (var driver = new JournalDriver(seed)) {
            for (int round = 0; round < 40; round++) {
                changeAndCommit(driver);
                switch (driver.random.nextInt(16)) {
                    case 0 -> driver.compact(seed % 4 == 0);
                    case 1, 2 -> driver.unpark();
                    case 3 -> fillTheDiskForAWhile(driver);
                    case 4, 5, 6 -> assertReopensAsItIs(driver);
                    default -> {}
                }
            }
            assertReopensAsItIs(driver);
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aCrashLosesOnlyWhatCameAfterTheLastCommit(long seed) throws IOException {
        try (var driver = new JournalDriver(seed)) {
            List<Map<String, Object>> commits = commitSome(driver, 10);
            for (int i = 0; i < 10; i++) {
                driver.changeSomething();
            }

            driver.reopen();

            assertThat(driver.journal.wasWhole()).isTrue();
            assertThat(driver.state()).isEqualTo(last(commits));
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aPeersStateReplacesTheBacklogWithAllThatIsParked(long seed) throws IOException {
        try (var peer = new JournalDriver(seed);
                var driver = new JournalDriver(~seed)) {
            commitSome(peer, 20);
            peer.unpark();
            commitSome(driver, 20);
            var sent = new ByteArrayOutputStream();
            peer.journal.writeTo(new DataOutputStream(sent));

            BacklogJournal.Copy copy =
                    driver.journal.readFrom(new DataInputStream(new ByteArrayInputStream(sent.toByteArray())));
            assertThat(driver.journal.install(copy, () -> {}, () -> {})).isTrue();
            driver.reopen();

            assertThat(driver.state()).isEqualTo(peer.state());
            assertThat(driver.readParked()).isEqualTo(peer.parked);
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aLogThatIsCutGivesAnEarlierCommitAndTakesNewOnes(long seed) throws IOException {
        try (var driver = new JournalDriver(seed)) {
            List<Map<String, Object>> commits = commitSome(driver, 15);
            driver.journal.close();
            cut(driver, last(driver.segments()));

            driver.reopen();

            assertThat(commits).contains(driver.state());
            driver.backlog.outcomes().add("{}");
            driver.commit();
            Map<String, Object> state = driver.state();
            driver.reopen();
            assertThat(driver.journal.wasWhole()).isTrue();
            assertThat(driver.state()).isEqualTo(state);
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aDamagedLogIsNoticedUnlessItLooksLikeAnUnfinishedLastWrite(long seed) throws IOException {
        try (var driver = new JournalDriver(seed)) {
            List<Map<String, Object>> commits = commitSome(driver, 15);
            driver.journal.close();
            flipABit(driver, last(driver.segments()));

            driver.reopen();

            if (driver.journal.wasWhole()) {
                assertThat(commits.subList(commits.size() - 2, commits.size())).contains(driver.state());
            }
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aDamagedOrCutSnapshotIsMadeGoodByTheOneBefore(long seed) throws IOException {
        try (var driver = new JournalDriver(seed)) {
            for (int i = 0; i < 3; i++) {
                commitSome(driver, 5);
                driver.compact(seed % 8 == 0);
            }
            List<Map<String, Object>> commits = commitSome(driver, 5);
            Path snapshot = driver.folder.resolve("snapshot");
            if (driver.random.nextBoolean()) {
                cut(driver, snapshot);
            } else {
                flipABit(driver, snapshot);
            }

            driver.reopen();

            assertThat(driver.folder.resolve("snapshot.damaged")).exists();
            assertThat(driver.journal.wasWhole()).isTrue();
            assertThat(driver.state()).isEqualTo(last(commits));
            assertThat(driver.readParked()).isEqualTo(driver.parked);
        }
    }

    @Test
    void theLossOfBothSnapshotsIsNoticed() throws IOException {
        try (var driver = new JournalDriver(1)) {
            commitSome(driver, 5);
            driver.compact(false);
            cut(driver, driver.folder.resolve("snapshot"));
            flipABit(driver, driver.folder.resolve("snapshot.previous"));

            driver.reopen();

            assertThat(driver.journal.wasWhole()).isFalse();
        }
    }

    @Test
    void aLogThatEndsBeforeItsSnapshotIsNoticed() throws IOException {
        try (var driver = new JournalDriver(1)) {
            commitSome(driver, 5);
            driver.compact(false);
            driver.journal.close();
            cut(driver, last(driver.segments()));

            driver.reopen();

            assertThat(driver.journal.wasWhole()).isFalse();
        }
    }

    @Test
    void damageToAParkedFinalFromBeforeTheSnapshotIsNoticed() throws IOException {
        try (var driver = new JournalDriver(1)) {
            driver.park("dry");
            driver.commit();
            Path segment = last(driver.segments());
            int inItsRecord = (int) Files.size(segment) - 10;
            driver.park("dry");
            driver.compact(false);
            driver.journal.close();
            flipABit(segment, inItsRecord);

            driver.reopen();

            if (driver.journal.wasWhole()) {
                assertThat(driver.readParked()).isEqualTo(driver.parked);
            }
        }
    }

    private static void assertReopensAsItIs(JournalDriver driver) throws IOException {
        driver.commit();
        Map<String, Object> state = driver.state();
        long nextNumber = driver.backlog.nextNumber();

        driver.reopen();

        assertThat(driver.journal.wasWhole()).isTrue();
        assertThat(driver.state()).isEqualTo(state);
        assertThat(driver.readParked()).isEqualTo(driver.parked);
        assertThat(driver.backlog.nextNumber()).isEqualTo(nextNumber);
    }

    private static void fillTheDiskForAWhile(JournalDriver driver) {
        driver.diskIsFull = true;
        commitSome(driver, 3);
        assertThat(driver.journal.failure()).isPresent();
        driver.diskIsFull = false;
        driver.commit();
        assertThat(driver.journal.failure()).isEmpty();
    }

    /** Returns the state before the first commit, and after each. */
    private static List<Map<String, Object>> commitSome(JournalDriver driver, int commits) {
        List<Map<String, Object>> states = new ArrayList<>(List.of(driver.state()));
        for (int i = 0; i < commits; i++) {
            changeAndCommit(driver);
            states.add(driver.state());
        }
        return states;
    }

    private static void changeAndCommit(JournalDriver driver) {
        for (int changes = driver.random.nextInt(12); changes >= 0; changes--) {
            driver.changeSomething();
        }
        driver.commit();
    }

    private static void cut(JournalDriver driver, Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(bytes, driver.random.nextInt(bytes.length)));
    }

    private static void flipABit(JournalDriver driver, Path file) throws IOException {
        flipABit(file, driver.random.nextInt((int) Files.size(file)));
    }

    private static void flipABit(Path file, int at) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[at] ^= (byte) (1 << at % 8);
        Files.write(file, bytes);
    }

    private static <T> T last(List<T> items) {
        return items.get(items.size() - 1);
    }
}
