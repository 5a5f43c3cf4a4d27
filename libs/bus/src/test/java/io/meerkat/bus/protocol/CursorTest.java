package io.meerkat.bus.protocol;

import static io.meerkat.bus.Recorder.numbered;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.MessageId;
import io.meerkat.bus.Recorder;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The faults that a real broker cannot be made to show on demand. */
class CursorTest {
    private Stream stream = new Stream();

    @Test
    void aShortenedStreamYieldsOnlyWhatIsNewInALaterEpoch() throws Exception {
        numbered("old", 6).forEach(text -> stream.append(1, text));
        var old = read(Bookmark.START);

        stream.cutTo(2);
        stream.append(2, "new");
        var fromTheEnd = read(old.awaits("old5").bookmark());
        var fromEarlier = read(old.awaits("old3").bookmark());

        assertThat(fromTheEnd.texts()).containsExactly("new");
        assertThat(fromTheEnd.gaps()).hasSize(1);
        assertThat(fromTheEnd.awaits("new").epoch())
                .isGreaterThan(old.awaits("old5").epoch())
                .isEqualTo(fromEarlier.awaits("new").epoch());
    }

    @Test
    void theEpochGrowsEvenIfTheClockWentBack() throws Exception {
        stream.append(1, "old");
        Delivery old = read(Bookmark.START).awaits("old");

        stream.cutTo(0);
        stream.nowMillis = 0;
        stream.append(2, "new");

        assertThat(read(old.bookmark()).awaits("new").epoch()).isEqualTo(old.epoch() + 1);
    }

    @Test
    void publishersThatNoLongerFitInTheBookmarkAreNotDeliveredAgain() throws Exception {
        Delivery last = afterManyPublishers();

        stream.cutTo(190);
        stream.append(1_000, "new");

        assertThat(last.bookmark().text()).hasSizeLessThan(4_000);
        assertThat(read(last.bookmark()).texts()).containsExactly("new");
    }

    @Test
    void aReplacedStreamIsNotMistakenForThosePublishersWhenTheClockWentBack() throws Exception {
        Delivery last = afterManyPublishers();

        stream.cutTo(0);
        stream.nowMillis = 0;
        stream.append(1_000, "new");

        assertThat(read(last.bookmark()).texts()).containsExactly("new");
    }

    private Delivery afterManyPublishers() throws Exception {
        for (int publisher = 1; publisher <= 200; publisher++) {
            stream.append(publisher, "from" + publisher);
        }
        return read(Bookmark.START).awaits("from200");
    }

    @Test
    void aWideHoleIsNoGap() throws Exception {
        stream.append(1, "one");
        stream.nextOffset += 10;
        stream.append(1, "two");

        var reader = read(Bookmark.START);

        assertThat(reader.texts()).containsExactly("one", "two");
        assertThat(reader.gaps()).isEmpty();
    }

    @Test
    void retentionThatTookOnlyWhatWasReadIsNoGap() throws Exception {
        stream.append(1, "one");
        Delivery one = read(Bookmark.START).awaits("one");
        stream.nextOffset++;
        stream.append(1, "two");

        stream.entries.remove(0);
        var reader = read(one.bookmark());

        assertThat(reader.texts()).containsExactly("two");
        assertThat(reader.gaps()).isEmpty();
    }

    @Test
    void subscriptionsThatStaySilentAreReplacedAndAreNoGap() throws Exception {
        numbered("m", 3).forEach(text -> stream.append(1, text));
        Delivery second = read(Bookmark.START).awaits("m1");

        stream.silentFeeds = 3;
        var reader = read(second.bookmark());

        assertThat(reader.texts()).containsExactly("m2");
        assertThat(reader.awaits("m2").epoch()).isEqualTo(second.epoch());
        assertThat(reader.gaps()).isEmpty();
    }

    @Test
    void aCutIsReportedOnceThoughNobodyPublishes() throws Exception {
        numbered("old", 6).forEach(text -> stream.append(1, text));
        var reader = new Running(Bookmark.START).catchUp();

        stream.cutTo(5);

        assertThat(reader.catchUp().gaps()).singleElement().asString().contains("from offset 5");
        stream.append(1, "new");
        assertThat(reader.catchUp().texts()).endsWith("old5", "new");
        assertThat(reader.gaps()).hasSize(1);
    }

    @Test
    void aReplicaThatIsBehindIsNoGap() throws Exception {
        numbered("m", 40).forEach(text -> stream.append(1, text));
        var reader = new Running(Bookmark.START).catchUp();

        stream.visibleUntil = 20;
        reader.catchUp();
        stream.visibleUntil = Long.MAX_VALUE;
        stream.append(1, "end");

        assertThat(reader.catchUp().texts()).hasSize(41).doesNotHaveDuplicates();
        assertThat(reader.gaps()).isEmpty();
    }

    @Test
    void aCutIsFoundWithoutReadingTheWholeStream() throws Exception {
        numbered("m", 20_000).forEach(text -> stream.append(1, text));
        var reader = new Running(Bookmark.START).catchUp();
        stream.cutTo(19_900);
        stream.append(1, "new");
        stream.served = 0;

        assertThat(reader.catchUp().texts()).hasSize(20_001).endsWith("new");
        assertThat(stream.served).isLessThan(512);
    }

    @Test
    void aNewcomerThatMustGuessTheEpochTellsTheOthers() throws Exception {
        numbered("m", 6).forEach(text -> stream.append(1, text));
        var old = new Running(Bookmark.START).catchUp();
        stream.entries.subList(0, 3).clear();

        var newcomer = new Running(Bookmark.START).catchUp();
        stream.append(1, "end");

        assertThat(newcomer.catchUp().awaitsGap().kind()).isEqualTo(Gap.Kind.MISSED);
        assertThat(newcomer.awaits("end").epoch())
                .isEqualTo(old.catchUp().awaits("end").epoch());
    }

    @Test
    void aNewcomerIsNeverTheMoreCompleteBecauseOfAClock() throws Exception {
        stream.append(1, "first");
        stream.nowMillis = 0;
        numbered("m", 6).forEach(text -> stream.append(2, text));
        Delivery whole = read(Bookmark.START).awaits("m5");
        stream.entries.subList(0, 3).clear();

        assertThat(read(Bookmark.START).awaits("m5").lineage()).isGreaterThan(whole.lineage());
    }

    /** Readers stand anywhere in a stream with holes, which loses a tail and then grows again, or stays idle first. */
    @Test
    void afterAnyCutAllGetWhatIsNewAgreeOnTheEpochAndRankByWhatTheySaw() throws Exception {
        for (int seed = 0; seed < 200; seed++) {
            var random = new Random(seed);
            stream = new Stream();
            List<String> old = numbered("old", 2 + random.nextInt(300));
            old.forEach(text -> appendAmongHoles(random, text));
            List<Delivery> all = read(Bookmark.START).deliveries();
            int kept = random.nextInt(old.size());
            stream.cutTo(all.get(kept).offset());
            int[] read = random.ints(4, 1, old.size() + 1).toArray();
            var readers = new ArrayList<Running>();
            for (int count : read) {
                readers.add(new Running(all.get(count - 1).bookmark()));
                if (random.nextBoolean()) {
                    readers.get(readers.size() - 1).catchUp();
                }
            }
            List<String> fresh = numbered("new", 1 + random.nextInt(300));
            fresh.forEach(text -> appendAmongHoles(random, text));
            for (Running reader : readers) {
                reader.catchUp();
            }
            stream.append(1, "end");

            Delivery first = readers.get(0).catchUp().last();
            for (int i = 0; i < read.length; i++) {
                var expected = new ArrayList<>(old.subList(Math.min(read[i], kept), kept));
                expected.addAll(fresh);
                expected.add("end");
                Running reader = readers.get(i).catchUp();
                assertThat(reader.texts()).as("seed %d", seed).isEqualTo(expected);
                assertThat(reader.gaps()).as("seed %d", seed).hasSize(read[i] > kept ? 1 : 0);
                assertThat(reader.last().epoch()).as("seed %d", seed).isEqualTo(first.epoch());
                assertThat(reader.last().lineage().compareTo(first.lineage()))
                        .as("seed %d", seed)
                        .isEqualTo(Integer.compare(Math.max(read[0], kept), Math.max(read[i], kept)));
            }
        }
    }

    private void appendAmongHoles(Random random, String text) {
        stream.nextOffset += stream.nextOffset > 0 && random.nextInt(5) == 0 ? 1 : 0;
        stream.append(1 + random.nextInt(3), text);
    }

    private Recorder read(Bookmark after) throws IOException, InterruptedException {
        return new Running(after).catchUp();
    }

    /** A reader in a process of its own, which publishes nothing but its probes. */
    private final class Running extends Recorder implements RawStream {
        private final Cursor cursor;
        private long epoch;

        Running(Bookmark after) {
            cursor = new Cursor(this, after, this);
        }

        Running catchUp() throws IOException, InterruptedException {
            for (int feeds = 0; feeds < 4; feeds++) {
                cursor.follow();
            }
            return this;
        }

        Delivery last() {
            return deliveries().get(deliveries().size() - 1);
        }

        @Override
        public String name() {
            return "log";
        }

        @Override
        public int stride() {
            return 2;
        }

        @Override
        public Duration patience() {
            return Duration.ZERO;
        }

        @Override
        public Duration silence() {
            return Duration.ZERO;
        }

        @Override
        public Feed from(long offset) {
            return stream.from(offset);
        }

        @Override
        public Feed nearEnd() {
            return from(stream.entries.stream()
                    .mapToLong(StoredMessage::offset)
                    .filter(offset -> offset < stream.visibleUntil)
                    .max()
                    .orElse(0));
        }

        @Override
        public void reached(long reached) {
            epoch = Math.max(epoch, reached);
        }

        @Override
        public MessageId probe() {
            return stream.store(new MessageId(0, - ++stream.sequence, stream.nowMillis), "", epoch);
        }
    }

    /** A stream in memory that never waits. */
    private static final class Stream {
        final List<StoredMessage> entries = new ArrayList<>();
        long nextOffset;
        long nowMillis = 1_800_000_000_000L;
        long visibleUntil = Long.MAX_VALUE;
        long sequence;
        int silentFeeds;
        int served;

        void append(long publisher, String text) {
            store(new MessageId(publisher * 0x9e3779b97f4a7c15L, ++sequence, ++nowMillis), text, 0);
        }

        MessageId store(MessageId stamp, String text, long carriedEpoch) {
            entries.add(new StoredMessage(nextOffset++, stamp, text.getBytes(UTF_8), nowMillis, null, carriedEpoch));
            return stamp;
        }

        void cutTo(long endOffset) {
            entries.removeIf(entry -> entry.offset() >= endOffset);
            nextOffset = endOffset;
        }

        RawStream.Feed from(long offset) {
            boolean silent = silentFeeds-- > 0;
            return new RawStream.Feed() {
                private int index;

                @Override
                public StoredMessage next(Duration timeout) {
                    while (!silent
                            && index < entries.size()
                            && entries.get(index).offset() < visibleUntil) {
                        StoredMessage entry = entries.get(index++);
                        if (entry.offset() >= offset) {
                            served++;
                            return entry;
                        }
                    }
                    return null;
                }

                @Override
                public void close() {}
            };
        }
    }
}
