package io.meerkat.sequencer;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.messages.BatchOrigin;
import io.meerkat.messages.BatchOrigin.Part;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.RecordValidation;
import io.meerkat.messages.Stamp;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RedeliveriesTest {
    private Redeliveries redeliveries = new Redeliveries();

    private static Part first(long mark) {
        return new Part(mark, 1, false);
    }

    private static Part again(long mark) {
        return new Part(mark, 1, true);
    }

    private static EventBatch batch(String receiver, BatchOrigin via, int readings) {
        return new EventBatch(
                new Stamp(receiver, 0, 0, List.of()),
                0,
                IntStream.range(0, readings)
                        .mapToObj(i -> new Reading(null, "t", "" + i, null, Fields.EMPTY))
                        .toList(),
                true,
                via);
    }

    /** The places in the batch of the readings that count. The state goes through a snapshot first. */
    private List<Integer> counted(String receiver, String input, Part... parts) throws IOException {
        var bytes = new ByteArrayOutputStream();
        redeliveries.writeTo(new DataOutputStream(bytes));
        redeliveries = new Redeliveries();
        redeliveries.readFrom(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
        var via = new BatchOrigin(input, input.equals("poll"), List.of(parts));
        return redeliveries
                .unseen(batch(
                        receiver, via, Stream.of(parts).mapToInt(Part::readings).sum()))
                .stream()
                .map(reading -> Integer.valueOf(reading.source()))
                .toList();
    }

    @Test
    void onlyAMessageThatWasSeenAndMayBeARedeliveryIsLeftOut() throws IOException {
        counted("a", "in", first(1), first(2), first(BatchOrigin.UNMARKED));

        assertThat(counted("b", "in", new Part(1, 2, true), again(3), first(2), again(BatchOrigin.UNMARKED)))
                .containsExactly(2, 3, 4);
        assertThat(counted("b", "other", again(1))).containsExactly(0);
    }

    @Test
    void aThawedReceiversFirstDeliveryComesSecond() throws IOException {
        counted("heir", "in", again(1));

        assertThat(counted("thawed", "in", first(1), first(2))).containsExactly(1);
        assertThat(counted("heir", "in", first(1)))
                .as("a broker may use an identifier again")
                .containsExactly(0);
    }

    @Test
    void aPolledDocumentRepeatsOnlyTheLast() throws IOException {
        assertThat(counted("a", "poll", again(1), again(1), again(2), again(1))).containsExactly(0, 2, 3);
        assertThat(counted("b", "poll", again(1), first(1))).containsExactly(1);
    }

    @Test
    void itRemembersSoManyOfEachInput() throws IOException {
        counted("a", "quiet", first(1));
        counted(
                "a",
                "in",
                LongStream.rangeClosed(1, 3000)
                        .mapToObj(RedeliveriesTest::first)
                        .toArray(Part[]::new));

        long oldest = 3001 - BatchOrigin.REMEMBERED;
        assertThat(counted("a", "in", again(3000), again(oldest), again(oldest - 1)))
                .containsExactly(2);
        assertThat(counted("a", "quiet", again(1))).isEmpty();
    }

    @Test
    void messagesThatDoNotCoverTheirBatchAreUnsound() {
        assertThat(RecordValidation.fault(batch("a", new BatchOrigin("in", false, List.of(first(1))), 1)))
                .isEmpty();
        assertThat(RecordValidation.fault(batch("a", new BatchOrigin("in", false, List.of(first(1))), 2)))
                .isPresent();
        assertThat(RecordValidation.fault(batch(
                        "a", new BatchOrigin("in", false, List.of(new Part(1, -1, true), new Part(2, 2, true))), 1)))
                .isPresent();
    }

    @Test
    void aReusedIdentifierDoesNotHideAnAlarmForGood() throws IOException {
        counted("heir", "in", again(1));

        assertThat(counted("restarted", "in", first(1), first(1), first(1))).containsExactly(1, 2);
    }
}
