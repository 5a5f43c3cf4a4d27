package io.meerkat.bus.protocol;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Lineage;
import io.meerkat.bus.MessageId;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * What a bookmark says. Immutable, so a delivery can keep its place and turn it into text only when asked.
 *
 * @param last the message at the offset, which shows whether the stream is still the one that was read
 * @param others the newest message of each other publisher, the most recently heard first
 * @param forgottenUntilMillis the latest send time among the publishers that no longer fit in {@code others}
 * @param founder the publisher of the first message that was read in this stream
 */
public record ReadPosition(
        long epoch,
        long offset,
        MessageId last,
        List<MessageId> others,
        long forgottenUntilMillis,
        long founder,
        Lineage lineage,
        ReadTrail trail) {
    static final int MAX_PUBLISHERS = 64;

    private static final String VERSION = "1";
    private static final int FIXED_FIELDS = 8;

    static ReadPosition at(StoredMessage first, long epoch, Lineage lineage) {
        MessageId stamp = first.stamp();
        return new ReadPosition(
                epoch,
                first.offset(),
                stamp,
                List.of(),
                -1,
                stamp.publisher(),
                lineage,
                ReadTrail.from(ReadAnchor.of(first)));
    }

    ReadAnchor anchor() {
        return new ReadAnchor(offset, last);
    }

    /** Whether this message, or a later one of its publisher, has been delivered. */
    boolean hasSeen(MessageId stamp) {
        return highWaterMark(stamp.publisher()) >= stamp.sequence();
    }

    /** Whether this could have come from one of the publishers that were dropped from the table. */
    boolean mayHaveForgotten(MessageId stamp) {
        return highWaterMark(stamp.publisher()) < 0 && stamp.sentAtMillis() <= forgottenUntilMillis;
    }

    private long highWaterMark(long publisher) {
        if (last.publisher() == publisher) {
            return last.sequence();
        }
        for (MessageId other : others) {
            if (other.publisher() == publisher) {
                return other.sequence();
            }
        }
        return -1;
    }

    ReadPosition advance(StoredMessage entry, long newEpoch) {
        MessageId stamp = entry.stamp();
        List<MessageId> marks = others;
        long forgotten = forgottenUntilMillis;
        if (stamp.publisher() != last.publisher()) {
            marks = new ArrayList<>(others.size() + 1);
            marks.add(last);
            marks.addAll(others);
            marks.removeIf(mark -> mark.publisher() == stamp.publisher());
            if (marks.size() >= MAX_PUBLISHERS) {
                forgotten = Math.max(forgotten, marks.remove(marks.size() - 1).sentAtMillis());
            }
        }
        return new ReadPosition(
                newEpoch,
                entry.offset(),
                stamp,
                marks,
                forgotten,
                founder,
                lineage,
                trail.passing(ReadAnchor.of(entry)));
    }

    ReadPosition inEpoch(long newEpoch) {
        return new ReadPosition(newEpoch, offset, last, others, forgottenUntilMillis, founder, lineage, trail);
    }

    ReadPosition foundedBy(long publisher) {
        return new ReadPosition(epoch, offset, last, others, forgottenUntilMillis, publisher, lineage, trail);
    }

    /** The same place, for a reader that is to go on after another offset: a later one, or an earlier. */
    ReadPosition goingOnAfter(long other) {
        var after = new Lineage(lineage.shortfall() + other - offset);
        return new ReadPosition(epoch, offset, last, others, forgottenUntilMillis, founder, after, trail);
    }

    Bookmark bookmark() {
        var text = new StringJoiner(" ")
                .add(VERSION)
                .add(Long.toString(epoch))
                .add(Long.toString(offset))
                .add(Long.toString(forgottenUntilMillis))
                .add(Long.toString(founder))
                .add(Long.toString(lineage.shortfall()))
                .add(trail.text())
                .add(last.text());
        others.forEach(mark -> text.add(mark.text()));
        return new Bookmark(text.toString());
    }

    /** Throws {@link IllegalArgumentException} if the bookmark is damaged or comes from a later release. */
    public static ReadPosition of(Bookmark bookmark) {
        String[] fields = bookmark.text().split(" ", -1);
        if (!fields[0].equals(VERSION) && fields[0].matches("[1-9][0-9]{0,8}")) {
            throw new IllegalArgumentException(
                    "The bookmark has format " + fields[0] + ", from a newer Meerkat; this one reads " + VERSION);
        }
        if (!fields[0].equals(VERSION) || fields.length < FIXED_FIELDS) {
            throw new IllegalArgumentException("The bookmark is damaged: it lacks a version or a place");
        }
        try {
            var others = new ArrayList<MessageId>();
            for (int i = FIXED_FIELDS; i < fields.length; i++) {
                others.add(MessageId.parse(fields[i]));
            }
            return new ReadPosition(
                    Long.parseLong(fields[1]),
                    Long.parseLong(fields[2]),
                    MessageId.parse(fields[7]),
                    others,
                    Long.parseLong(fields[3]),
                    Long.parseLong(fields[4]),
                    new Lineage(Long.parseLong(fields[5])),
                    ReadTrail.parse(fields[6]));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("The bookmark is damaged: " + e.getMessage(), e);
        }
    }
}
