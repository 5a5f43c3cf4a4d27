package io.meerkat.bus.protocol;

import static io.meerkat.bus.Recorder.numbered;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Recorder;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The faults that a real broker cannot be made to show on demand. */
class CursorTest {
    private final Stream stream = new Stream();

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

    private Recorder read(Bookmark after) throws IOException, InterruptedException {
        var recorder = new Recorder();
        var cursor = new Cursor(stream, after, recorder);
        for (int feeds = 0; feeds < 10; feeds++) {
            cursor.follow();
        }
        return recorder;
    }

    /** A stream in memory that never waits. */
    private static final class Stream implements Source {
        final List<Entry> entries = new ArrayList<>();
        long nextOffset;
        long nowMillis = 1_800_000_000_000L;
        int silentFeeds;
        private long sequence;

        void append(long publisher, String text) {
            var stamp = new Stamp(publisher * 0x9e3779b97f4a7c15L, ++sequence, ++nowMillis);
            entries.add(new Entry(nextOffset++, stamp, text.getBytes(UTF_8), nowMillis, null));
        }

        void cutTo(long endOffset) {
            entries.removeIf(entry -> entry.offset() >= endOffset);
            nextOffset = endOffset;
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
            var coming = new ArrayDeque<>(entries);
            boolean silent = silentFeeds-- > 0;
            coming.removeIf(entry -> silent || entry.offset() < offset);
            return new Feed() {
                @Override
                public Entry next(Duration timeout) {
                    return coming.poll();
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public Feed nearEnd() {
            return from(nextOffset - 1);
        }
    }
}
