package io.meerkat.bus.protocol;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Lineage;
import io.meerkat.bus.MessageId;
import io.meerkat.bus.protocol.RawStream.Feed;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a {@link RawStream} yields into each message once, with every loss reported.
 *
 * <p>Each feed starts <em>at</em> the message last read, the anchor. If that is not there, the cursor goes back along
 * its {@link ReadTrail} to a message that is, and searches from there, skipping what it has delivered. The first new message
 * shows what happened; on an idle topic, a probe of its own does. So a gap is only ever reported on evidence, never
 * because the broker was slow or a replica was behind. Not thread-safe.
 */
public final class Cursor {
    private final RawStream source;
    private final Bus.Listener listener;
    /**
     * The probes that were sent since the position was last known to be in the stream. Each must come after that
     * position.
     */
    private final Set<MessageId> probes = new HashSet<>();

    private @Nullable ReadPosition place;
    private @Nullable ReadAnchor anchor;
    /** For a reader that has no place yet: the stream's first entry. */
    private @Nullable StoredMessage origin;

    private boolean searching;
    private boolean cutReported;
    private boolean mayBeSameStream;
    /** In a search, the last offset at which the stream is known to be what was read. */
    private long sharedUntil;

    private long doubtedOffset = -1;
    private Duration patience;

    public Cursor(RawStream source, Bookmark after, Bus.Listener listener) {
        this.source = source;
        this.listener = listener;
        this.patience = source.patience();
        if (!after.equals(Bookmark.START)) {
            place = ReadPosition.of(after);
            anchor = place.anchor();
            source.reached(place.epoch());
        }
    }

    /** Reads for as long as one feed can be trusted. Call it again to carry on. */
    public void follow() throws IOException, InterruptedException {
        ReadAnchor start;
        do {
            start = anchor;
            try (Feed feed = source.from(start == null ? 0 : start.offset())) {
                if (start == null || resumes(feed, start)) {
                    drain(feed);
                    return;
                }
            }
        } while (!start.equals(anchor));
    }

    private boolean resumes(Feed feed, ReadAnchor start) throws IOException, InterruptedException {
        StoredMessage first = feed.next(patience);
        if (first == null) {
            lookAtTheEnd(start);
        } else if (start.equals(ReadAnchor.of(first))) {
            patience = source.patience();
            if (!searching) {
                endSearch();
            }
            return true;
        } else if (first.loss() != null) {
            accept(first);
            return true;
        } else {
            // Retention takes the oldest first, so after a leap there is nothing to go back to.
            goBackBefore(first.offset() - start.offset() > source.stride() ? 0 : start.offset());
        }
        return false;
    }

    /** Tells a stream that has become too short from one that is slow to answer. */
    private void lookAtTheEnd(ReadAnchor missed) throws IOException, InterruptedException {
        try (Feed feed = source.nearEnd()) {
            StoredMessage recent = nextOrProbe(feed);
            if (recent != null && recent.offset() < missed.offset()) {
                goBackBefore(recent.offset() + 1);
            } else if (recent != null && patience.compareTo(source.silence()) < 0) {
                patience = patience.multipliedBy(2);
            }
        }
    }

    private void goBackBefore(long offset) {
        ReadPosition known = place;
        if (known == null) {
            anchor = null;
            origin = null;
        } else if (!searching && known.offset() < offset) {
            anchor = known.anchor();
        } else {
            anchor = known.trail().lastBefore(Math.min(offset, known.offset())).orElse(null);
            sharedUntil = anchor == null ? -1 : anchor.offset();
            mayBeSameStream = true;
            searching = true;
        }
    }

    private @Nullable StoredMessage nextOrProbe(Feed feed) throws IOException, InterruptedException {
        StoredMessage entry = feed.next(source.patience());
        if (entry != null) {
            return entry;
        }
        MessageId probe = source.probe();
        if (probe != null) {
            probes.add(probe);
        }
        return feed.next(source.silence());
    }

    private void drain(Feed feed) throws IOException, InterruptedException {
        while (true) {
            StoredMessage entry = searching && !cutReported ? nextOrProbe(feed) : feed.next(source.silence());
            if (entry == null) {
                return;
            }
            // A leap is retention or a wide hole. Retention takes the oldest first, so if a new feed still finds the
            // anchor and then leaps to the same offset, nothing was in between.
            boolean leaps = anchor != null && entry.offset() - anchor.offset() > source.stride();
            if (leaps && entry.loss() == null && entry.offset() != doubtedOffset) {
                doubtedOffset = entry.offset();
                return;
            }
            accept(entry);
        }
    }

    private void accept(StoredMessage entry) {
        boolean oldest = anchor == null;
        anchor = ReadAnchor.of(entry);
        ReadPosition known = place;
        if (known == null) {
            begin(entry);
        } else if (searching) {
            search(entry, known, oldest);
        } else {
            String loss = entry.loss();
            goOn(entry, loss == null ? known : miss(known, entry, loss));
        }
    }

    private void begin(StoredMessage entry) {
        StoredMessage oldest = origin == null || entry.loss() != null ? entry : origin;
        origin = oldest;
        if (entry.stamp().isProbe()) {
            return;
        }
        origin = null;
        boolean late = oldest.offset() >= source.stride();
        String loss = oldest.loss() == null && late ? overtaken(source.name(), 0, oldest.offset()) : oldest.loss();
        var lineage = new Lineage(loss == null ? 0 : oldest.offset());
        if (loss != null) {
            listener.onGap(new Gap(Gap.Kind.MISSED, loss, lineage));
        }
        // Only a stream's very first message tells when its epoch began. Any other is a guess, for want of better.
        boolean told = late && entry.carriedEpoch() != 0;
        long epoch = told ? entry.carriedEpoch() : Math.max(entry.epoch(), entry.carriedEpoch());
        deliver(entry, ReadPosition.at(entry, epoch, lineage));
        if (late && !told) {
            announceEpoch();
        }
    }

    private void goOn(StoredMessage entry, ReadPosition known) {
        long epoch = Math.max(known.epoch(), entry.carriedEpoch());
        if (entry.stamp().isProbe()) {
            place = known.inEpoch(epoch);
            source.reached(epoch);
        } else if (!known.hasSeen(entry.stamp())) {
            deliver(entry, known.advance(entry, entry.offset() > known.offset() ? epoch : nextEpoch(known, entry)));
        }
    }

    private ReadPosition miss(ReadPosition from, StoredMessage to, String reason) {
        ReadPosition leaping = from.goingOnAfter(to.offset() - 1);
        listener.onGap(new Gap(Gap.Kind.MISSED, reason, leaping.lineage()));
        place = leaping;
        return leaping;
    }

    private void search(StoredMessage entry, ReadPosition known, boolean oldest) {
        if (oldest) {
            mayBeSameStream = entry.offset() > 0;
            sharedUntil = entry.offset() - 1;
        }
        mayBeSameStream |= entry.stamp().publisher() == known.founder();
        if (known.anchor().equals(ReadAnchor.of(entry))) {
            endSearch();
        } else if (oldest && entry.offset() > known.offset()) {
            endSearch();
            boolean missed = entry.offset() - known.offset() > source.stride();
            goOn(entry, missed ? miss(known, entry, overtaken(source.name(), known.offset(), entry.offset())) : known);
        } else if (entry.stamp().isProbe()) {
            if (probes.contains(entry.stamp())) {
                reportCut(known);
            }
        } else if (!wasDelivered(entry, known)) {
            reportCut(known);
            ReadPosition cut = known.goingOnAfter(sharedUntil);
            endSearch();
            cut = sharedUntil < 0 ? cut.foundedBy(entry.stamp().publisher()) : cut;
            deliver(entry, cut.advance(entry, nextEpoch(known, entry)));
            announceEpoch();
        } else if (entry.offset() < known.offset()) {
            sharedUntil = entry.offset();
        }
    }

    private void reportCut(ReadPosition known) {
        if (!cutReported) {
            String reason = source.name() + " was shortened or replaced: it had reached offset " + known.offset()
                    + ", and has lost what it held from offset " + (sharedUntil + 1);
            listener.onGap(new Gap(
                    Gap.Kind.REWOUND, reason, known.goingOnAfter(sharedUntil).lineage()));
            cutReported = true;
        }
    }

    private void endSearch() {
        searching = false;
        cutReported = false;
        probes.clear();
    }

    private boolean wasDelivered(StoredMessage entry, ReadPosition known) {
        return known.hasSeen(entry.stamp())
                || (mayBeSameStream && entry.offset() < known.offset() && known.mayHaveForgotten(entry.stamp()));
    }

    /** Taken from the stream, not from this reader's clock, so that all who lost their place agree on it. */
    private static long nextEpoch(ReadPosition known, StoredMessage firstNew) {
        return Math.max(known.epoch() + 1, Math.max(firstNew.epoch(), firstNew.carriedEpoch()));
    }

    /** Publishes a probe, which carries the epoch to readers that cannot work it out themselves. */
    private void announceEpoch() {
        source.probe();
    }

    private void deliver(StoredMessage entry, ReadPosition reached) {
        place = reached;
        source.reached(reached.epoch());
        listener.onDelivery(new Delivered(entry, reached));
    }

    private static String overtaken(String stream, long read, long oldest) {
        return "Retention removed messages of " + stream + " before they were read, between offsets " + read + " and "
                + oldest;
    }

    private record Delivered(StoredMessage entry, ReadPosition place) implements Delivery {
        @Override
        public byte[] body() {
            return entry.body();
        }

        @Override
        public MessageId id() {
            return entry.stamp();
        }

        @Override
        public boolean isAtOrAfter(MessageId other) {
            return place.hasSeen(other) || place.mayHaveForgotten(other);
        }

        @Override
        public long epoch() {
            return place.epoch();
        }

        @Override
        public long offset() {
            return place.offset();
        }

        @Override
        public long sentAtMillis() {
            return entry.stamp().sentAtMillis();
        }

        @Override
        public Lineage lineage() {
            return place.lineage();
        }

        @Override
        public Bookmark bookmark() {
            return place.bookmark();
        }
    }
}
