package io.meerkat.receiver.appending;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.zip.CRC32C;

/**
 * How much of the spool has been seen in the log. A confirm does not settle that, because streams do not flush.
 * Positions are the spool's, and times this process's elapsed time. Thread-safe.
 */
final class SpoolProgress {
    /**
     * How long entries are kept after they were seen in the log. That is far longer than a broker's machine keeps a
     * write in memory only.
     */
    static final Duration KEEP = Duration.ofMinutes(2);

    private static final int MOST_AWAITED = 100_000;
    private static final long MARK_EVERY_MILLIS = 1_000;

    /** A message that carries the spool between two positions. A tick's are equal, and show what came before it. */
    private record Sent(long stampedAt, long checksum, long from, long to) {}

    private record Mark(long logged, long at) {}

    private final Deque<Sent> awaited = new ArrayDeque<>();
    private final Deque<Mark> marks = new ArrayDeque<>();
    private long logged;
    private long expendable;
    private long lastEcho = Long.MIN_VALUE;
    private boolean lacking;

    SpoolProgress(long logged) {
        this.logged = logged;
    }

    /** The log has all that is before this position. */
    synchronized long logged() {
        return logged;
    }

    /** The log was seen to have what is before this position, and still to have it {@link #KEEP} later. */
    synchronized long expendable() {
        return expendable;
    }

    /** Whether the log has turned out to lack something that was sent. */
    synchronized boolean isLacking() {
        return lacking;
    }

    /** Whether a message stamped at this time or later has come back. */
    synchronized boolean hasEchoed(long stampedAt) {
        return lastEcho >= stampedAt;
    }

    /** Forgets what was sent, and says from where to send. The spool has nothing before {@code oldest}. */
    synchronized long startOver(long oldest) {
        awaited.clear();
        lacking = false;
        logged = Math.max(logged, oldest);
        return logged;
    }

    /** Must come before the message is published, as it may come back at once. */
    synchronized void expect(byte[] message, long stampedAt, long from, long to) {
        if (awaited.size() == MOST_AWAITED) {
            // The reader is far behind, so the confirm has to do. The entry is still kept for its time.
            found(awaited.remove());
        }
        awaited.add(new Sent(stampedAt, checksum(message), from, to));
    }

    /** Takes note that one of this process's messages has been read from the log. */
    synchronized void echo(byte[] message, long stampedAt, long now) {
        lastEcho = Math.max(lastEcho, stampedAt);
        long checksum = checksum(message);
        Sent match = null;
        for (Sent sent : awaited) {
            if (sent.stampedAt() > stampedAt || (sent.stampedAt() == stampedAt && sent.checksum() == checksum)) {
                match = sent.stampedAt() == stampedAt ? sent : null;
                break;
            }
        }
        if (match != null) {
            for (boolean passed = false; !passed; ) {
                passed = awaited.remove().equals(match);
            }
            found(match);
        }
        if (marks.isEmpty() || now - marks.getLast().at() >= MARK_EVERY_MILLIS) {
            marks.add(new Mark(logged, now));
        }
        // Time is measured by stamps that were read back. So nothing is dropped during an outage, after which the log
        // may be shorter.
        while (!marks.isEmpty() && stampedAt - marks.getFirst().at() >= KEEP.toMillis()) {
            expendable = marks.removeFirst().logged();
        }
    }

    /** The log has lost a tail, and nothing says how long a one. */
    synchronized void rewound() {
        awaited.clear();
        marks.clear();
        logged = expendable;
        lacking = true;
    }

    private void found(Sent sent) {
        if (sent.from() <= logged) {
            logged = Math.max(logged, sent.to());
        } else {
            lacking = true;
        }
    }

    private static long checksum(byte[] message) {
        var crc = new CRC32C();
        crc.update(message);
        return crc.getValue();
    }
}
