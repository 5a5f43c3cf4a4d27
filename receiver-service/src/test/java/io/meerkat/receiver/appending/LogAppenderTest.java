package io.meerkat.receiver.appending;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.Topic;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.Spooled;
import io.meerkat.messages.LogRecord.Stamped;
import io.meerkat.messages.LogRecord.Tick;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.replication.testing.Machine;
import io.meerkat.web.ApiException;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.Status;
import org.springframework.util.unit.DataSize;

/** One receiver, on a simulated broker and disk. */
class LogAppenderTest {
    private final Receivers rig = new Receivers(1);
    private Machine receiver;

    private void start() {
        receiver = rig.start();
        rig.pass(1_500);
    }

    @AfterEach
    void nothingWasThrown() {
        try (rig) {
            assertThat(rig.site.faults()).isEmpty();
        }
    }

    private CompletableFuture<Void> post(String source) {
        CompletableFuture<Void> answer = rig.post(receiver, source);
        rig.pass(300);
        return answer;
    }

    private SpoolStatus backlog() {
        return rig.clock(receiver).backlog();
    }

    private Readiness readiness() {
        return new Readiness(
                rig.clock(receiver),
                receiver.parts().followers(),
                receiver.parts().bus());
    }

    private List<String> resent() {
        return rig.log(Spooled.class).stream()
                .flatMap(record -> record.batches().stream())
                .flatMap(batch -> batch.readings().stream())
                .map(Reading::source)
                .toList();
    }

    private static void assertRefused(CompletableFuture<Void> answer, int status, String words) {
        assertThatThrownBy(() -> answer.getNow(null))
                .cause()
                .isInstanceOfSatisfying(
                        ApiException.class, e -> assertThat(e.status().value()).isEqualTo(status))
                .hasMessageContaining(words);
    }

    @Test
    void requestsThatWaitTogetherShareABatchAndAreAnsweredOnlyOnceItIsConfirmed() {
        start();
        var answers = List.of(
                rig.post(receiver, "a"),
                rig.post(receiver, "b"),
                rig.post(receiver, false, new Reading(null, "water", "c", null, Fields.EMPTY)));
        rig.pass(1);
        assertThat(backlog().bytes()).isPositive();
        assertThat(answers).noneMatch(CompletableFuture::isDone);
        rig.pass(100);

        assertThat(rig.accepted).containsExactly("a", "b", "c");
        assertThat(rig.log(EventBatch.class))
                .extracting(
                        batch -> batch.firstSequence() + " " + batch.readings().size() + " " + batch.actions())
                .containsExactly("0 2 true", "2 1 false");
    }

    @Test
    void afterACrowdTheNextRequestsAreGatheredForAMoment() {
        start();
        var crowd = Stream.of("a", "b", "c")
                .map(source -> rig.post(receiver, source))
                .toList();
        rig.pass(1);
        var next = rig.post(receiver, "d");

        rig.pass(100);

        assertThat(crowd).allMatch(CompletableFuture::isDone);
        assertThat(next).isCompleted();
        List<EventBatch> batches = rig.log(EventBatch.class);
        assertThat(batches.get(1).stamp().elapsed() - batches.get(0).stamp().elapsed())
                .isEqualTo(8);
    }

    @Test
    void gatheringEndsOnceEnoughRequestsWait() {
        start();
        var crowd = Stream.of("a", "b", "c")
                .map(source -> rig.post(receiver, source))
                .toList();
        rig.pass(1);
        var next = IntStream.range(0, LogAppender.GATHERED)
                .mapToObj(i -> rig.post(receiver, "s" + i))
                .toList();

        rig.pass(100);

        assertThat(crowd).allMatch(CompletableFuture::isDone);
        assertThat(next).allMatch(CompletableFuture::isDone);
        List<EventBatch> batches = rig.log(EventBatch.class);
        assertThat(batches.get(1).readings()).hasSize(LogAppender.GATHERED);
        assertThat(batches.get(1).stamp().elapsed() - batches.get(0).stamp().elapsed())
                .isLessThan(8);
    }

    @Test
    void largeRequestsDoNotShareABatch() {
        start();
        var answers = List.of(
                rig.post(receiver, "a", (int) SubmissionQueue.GROUP_BYTES / 2),
                rig.post(receiver, "b", (int) SubmissionQueue.GROUP_BYTES / 2));
        rig.pass(100);

        assertThat(answers).allMatch(CompletableFuture::isDone);
        assertThat(rig.log(EventBatch.class).size()).isEqualTo(2);
    }

    @Test
    void aFullQueueRefusesMore() {
        rig.queueSize = DataSize.ofBytes(1);
        start();
        var first = rig.post(receiver, "a");

        assertRefused(post("b"), 429, "meerkat.receiver.queue-size");
        assertThat(first).isCompleted();
        assertThat(rig.decided()).containsExactly("a");
    }

    @Test
    void aLifeOpensWithItsPredecessorsAndTicksWhenIdle() {
        start();
        String first = receiver.parts().replica().id();
        receiver.start();
        rig.pass(3_500);

        assertThat(rig.log(Stamped.class).get(0)).isInstanceOf(Spooled.class);
        assertThat(rig.log(Spooled.class)).extracting(Spooled::succeeds).containsExactly(List.of(), List.of(first));
        assertThat(rig.log(Tick.class).stream()
                        .filter(tick -> !tick.stamp().receiver().equals(first)))
                .hasSize(4);
        assertThat(backlog().keptBytes()).isZero();
    }

    @Test
    void aStoppingReceiverAnswersForWhatIsSpooledAndRefusesTheRest() {
        start();
        var spooled = rig.post(receiver, "spooled");
        rig.pass(1);
        var waiting = rig.post(receiver, "waiting");
        rig.clock(receiver).close();

        assertThat(spooled).isCompleted();
        assertRefused(waiting, 503, "stopping");
        assertRefused(post("late"), 503, "stopping");
    }

    @Test
    void whatSeveralLivesAcceptedInAnOutageKeepsItsTimesAndTheirListeningCounts() {
        start();
        rig.site.broker.stop();
        assertThat(post("a")).isCompleted();
        rig.pass(60_000);
        receiver.start();
        assertThat(post("b")).isCompleted();
        rig.pass(60_000);
        receiver.life().kill();
        rig.pass(30_000);
        receiver.start();
        rig.pass(1_000);
        rig.site.broker.start();
        rig.pass(1_000);

        var events =
                rig.releases().stream().filter(each -> each.batch() != null).toList();
        assertThat(rig.decided()).containsExactly("a", "b");
        assertThat(events.get(1).now() - events.get(0).now()).isEqualTo(60_300);
        assertThat(rig.releases().stream().filter(each -> each.gap() > 0))
                .singleElement()
                .satisfies(down -> assertThat(down.gap()).isBetween(30_000L, 31_000L));
    }

    @Test
    void itIsReadyWithoutTheBrokerUntilTheSpoolIsFull() {
        rig.spoolSize = DataSize.ofKilobytes(10);
        rig.site.broker.stop();
        start();
        Readiness readiness = readiness();
        assertThat(readiness.health().getStatus()).isEqualTo(Status.OUT_OF_SERVICE);
        rig.pass(5_000);
        assertThat(readiness.health().getStatus()).isEqualTo(Status.UP);
        assertThat(receiver.parts().replica().self().problems()).anyMatch(problem -> problem.contains("bytes wait"));

        var fits = rig.post(receiver, "fits", 11_000);
        rig.pass(1);
        assertThat(fits).isCompleted();
        assertRefused(post("over"), 503, "meerkat.receiver.spool-size");
        assertThat(readiness.health().getStatus()).isEqualTo(Status.DOWN);

        rig.pass(60_000);
        rig.site.broker.start();
        rig.pass(1_000);
        assertThat(readiness.health().getStatus()).isEqualTo(Status.UP);
        assertThat(post("after")).isCompleted();
        assertThat(rig.decided()).containsExactly("fits", "after");
        assertThat(rig.releases()).as("a full receiver is not listening").anyMatch(each -> each.gap() >= 60_000);
    }

    @Test
    void aFullDiskRefusesWholeRequestsAndRecoversByItself() throws IOException {
        try (FileSystem disk = Jimfs.newFileSystem(Configuration.unix().toBuilder()
                .setBlockSize(1024)
                .setMaxSize(64 * 1024)
                .build())) {
            rig.folder = parts -> disk.getPath("/spool");
            start();
            Readiness readiness = readiness();
            assertThat(post("before")).isCompleted();
            Path ballast = Files.write(disk.getPath("/ballast"), new byte[60 * 1024]);

            var refused = rig.post(receiver, "refused", 8_000);
            rig.pass(1);
            assertRefused(refused, 503, "cannot be written");
            assertThat(readiness.health().getStatus()).isEqualTo(Status.DOWN);

            Files.delete(ballast);
            rig.pass(1_500);
            assertThat(readiness.health().getStatus()).isEqualTo(Status.UP);
            assertThat(post("after")).isCompleted();
            rig.site.broker.loseTail(Topic.LOG, 60_000);
            receiver.start();
            rig.pass(5_000);
            assertThat(rig.decided()).containsExactly("before", "after");
        }
    }

    @Test
    void aTailThatIsLostInALongOutageIsSentAgainBeforeTheBacklog() {
        start();
        assertThat(post("kept")).isCompleted();
        rig.pass(20_000);
        assertThat(post("lost")).isCompleted();
        rig.site.broker.stop();
        rig.site.broker.loseTail(Topic.LOG, 10_000);
        rig.pass(600_000);
        assertThat(post("spooled")).isCompleted();
        rig.site.broker.start();
        rig.pass(2_000);

        assertThat(rig.decided()).containsExactly("kept", "lost", "spooled");
    }

    @Test
    void aConfirmedBatchThatWasLostBeforeAnyoneReadItIsSentAgain() {
        start();
        int lost = 0;
        for (int i = 0; i < 20; i++) {
            int before = rig.log(EventBatch.class).size();
            var unused = rig.post(receiver, "e" + i);
            while (rig.log(EventBatch.class).size() == before) {
                rig.pass(1);
            }
            rig.site.broker.loseTail(Topic.LOG, 0);
            lost += rig.log(EventBatch.class).size() == before ? 1 : 0;
            rig.pass(2_500);
        }

        assertThat(lost).isEqualTo(20);
        assertThat(rig.decided()).hasSize(20).isEqualTo(rig.accepted);
    }

    @Test
    void aReceiverThatIsAloneKeepsNoSpoolAndRefusesWhatTheBusDoes() {
        rig.alone = true;
        start();
        assertThat(post("a")).isCompleted();
        rig.site.broker.stop();
        assertThatThrownBy(post("refused")::join).hasCauseInstanceOf(BusUnavailableException.class);
        rig.site.broker.start();
        assertThat(post("b")).isCompleted();

        assertThat(rig.decided()).containsExactly("a", "b");
        assertThat(rig.log(EventBatch.class))
                .extracting(EventBatch::firstSequence)
                .containsExactly(0L, 2L);
        assertThat(rig.folder.apply(receiver.parts())).doesNotExist();
    }

    @Test
    void whatRetentionTookBeforeItJoinedIsNoProblemOfTheSpools() {
        start();
        rig.pass(10_000);
        rig.site.broker.retain(Topic.LOG, 1_000);
        start();

        assertThat(receiver.isReady()).isTrue();
        assertThat(receiver.parts().replica().self().problems()).isEmpty();
    }

    @Test
    void aRestartSendsLittleAgain() {
        start();
        assertThat(post("old")).isCompleted();
        rig.pass(25_000);
        assertThat(post("recent")).isCompleted();
        receiver.start();
        rig.pass(2_000);

        assertThat(resent()).containsExactly("recent");
        assertThat(rig.decided()).containsExactly("old", "recent");
    }

    @Test
    void confirmedBatchesAreKeptForTwoMinutes() {
        start();
        assertThat(post("a")).isCompleted();
        rig.pass(119_000);
        assertThat(backlog().bytes()).isZero();
        assertThat(backlog().keptBytes()).isPositive();
        rig.pass(5_000);

        assertThat(backlog().keptBytes()).isZero();
        assertThat(post("b")).isCompleted();
        assertThat(rig.decided()).containsExactly("a", "b");
    }
}
