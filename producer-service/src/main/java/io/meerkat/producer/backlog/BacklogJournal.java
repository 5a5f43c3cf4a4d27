package io.meerkat.producer.backlog;

import static java.util.Objects.requireNonNull;

import io.meerkat.host.Host;
import io.meerkat.storage.SegmentLog;
import io.meerkat.storage.SnapshotStore;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the {@link Backlog} on disk, as a snapshot and a log of the commits since. One commit writes all that has changed
 * since the last, with one flush. While the disk fails, the changes stay in memory for a later commit.
 *
 * <pre>
 * snapshot = format:4 generation offset:8 change* end
 * record   = generation (lastNumber:8 parked)* 0:8 change
 * </pre>
 *
 * The parts are {@link JournalFrames}. A state that is put in from outside begins a new generation, and records of another
 * generation are ignored. Thread-safe, but no method may be called while the backlog's lock is held.
 */
public final class BacklogJournal implements AutoCloseable {
    /** Format 1 kept everything in the database. */
    public static final int FORMAT = 2;

    private static final Logger LOG = LoggerFactory.getLogger(BacklogJournal.class);
    private static final long SEGMENT_BYTES = 2 << 20;

    // These count JSON before it is deflated. They bound what a start has to read.
    private static final long MOST_TO_REPLAY = 32 << 20;
    private static final long WORTH_A_SNAPSHOT = 1 << 20;
    private static final long SNAPSHOT_EVERY_MILLIS = Duration.ofMinutes(10).toMillis();

    /** Where commits go, so that a test can count them or make them fail. */
    public interface Disk {
        Disk REAL = (log, record) -> log.appendAndFlush(List.of(record));

        void write(SegmentLog log, byte[] record) throws IOException;
    }

    /** Some of a rule's parked FINALs, and the offset of the record that has the first of them. */
    public record Unparked(List<Overflow.Parked> finals, long offset) {}

    /** A peer's state that has been read, but is not in force yet. */
    public static final class Copy {
        private final String generation;
        private final long parkedFrom;
        private final List<JournalCommit> changes;

        private Copy(String generation, long parkedFrom, List<JournalCommit> changes) {
            this.generation = generation;
            this.parkedFrom = parkedFrom;
            this.changes = changes;
        }

        public String generation() {
            return generation;
        }
    }

    private record Commit(String generation, List<Overflow.Parked> parked, JournalCommit change) {}

    private record Capture(String generation, long offset, List<JournalCommit> changes, List<Overflow.Queue> queues) {
        long neededFrom() {
            return queues.stream().mapToLong(Overflow.Queue::offset).reduce(offset, Math::min);
        }
    }

    private final Backlog backlog;
    private final Lock lock;
    private final Host host;
    private final Disk disk;
    private final SegmentLog log;

    /** Its monitor is taken before the journal's own, which is taken before the backlog's lock. */
    private final SnapshotStore snapshots;

    private final Queue<Commit> unwritten = new ArrayDeque<>();
    private final boolean whole;
    private volatile String generation;
    private volatile String savedGeneration = "";
    private volatile @Nullable String failure;
    private long replayBytes;
    private long snapshotBytes;
    private long snapshotAt;
    private long previousNeededFrom;

    /** Fills an empty backlog from the folder. */
    public BacklogJournal(Path folder, Backlog backlog, Lock lock, Host host, Disk disk) throws IOException {
        this.backlog = backlog;
        this.lock = lock;
        this.host = host;
        this.disk = disk;
        this.log = SegmentLog.open(folder.resolve("journal"), SEGMENT_BYTES);
        this.snapshots = new SnapshotStore(folder);
        this.generation = host.newId();
        Optional<Long> offset = snapshots.load(in -> load(new DataInputStream(in)));
        this.whole = offset.isPresent() && replay(offset.get());
    }

    public static void requireKnown(int format) throws IOException {
        if (format > FORMAT) {
            throw new IOException(
                    "the producer's state has format " + format + ", which only a later release of Meerkat can read");
        }
    }

    /** Whether the backlog is as the last process left it. It is not in a new folder, or after damage. */
    public boolean wasWhole() {
        return whole;
    }

    /**
     * Identifies the state since it was last replaced from outside. The history is marked with it, so that a database
     * which belongs to another state is noticed.
     */
    public String generation() {
        return generation;
    }

    public long endOffset() {
        return log.endOffset();
    }

    /** Why the last commit failed. Never waits, and may be asked under the lock. */
    public Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    /** Says whether everything that had changed before the call is now on the disk. */
    public boolean commit() {
        try {
            if (generation.equals(savedGeneration)) {
                write(() -> {});
            } else {
                snapshot();
            }
        } catch (IOException e) {
            if (failure == null) {
                LOG.warn("The producer cannot write its journal, and goes on from memory: {}", e.toString());
            }
            failure = "the producer cannot write its journal, so its disk may be full: " + e.getMessage();
            return false;
        }
        if (failure != null) {
            LOG.info("The producer can write its journal again");
            failure = null;
        }
        return true;
    }

    public void commitOrThrow() {
        if (!commit()) {
            throw new IllegalStateException(failure);
        }
    }

    /** Takes a snapshot if the log has grown enough. Commits go on meanwhile. */
    public void compactIfDue() throws IOException {
        synchronized (snapshots) {
            long grown;
            synchronized (this) {
                grown = replayBytes;
            }
            boolean aged = host.elapsed() - snapshotAt > SNAPSHOT_EVERY_MILLIS;
            if (failure == null
                    && grown
                            > (aged
                                    ? Math.max(WORTH_A_SNAPSHOT, snapshotBytes / 4)
                                    : Math.max(MOST_TO_REPLAY, 2 * snapshotBytes))) {
                snapshot();
            }
        }
    }

    /** Reads a queue's FINALs, until it has at least so many or the log ends. Commit first. */
    public Unparked readParked(Overflow.Queue queue, int enough) throws IOException {
        List<Overflow.Parked> found = new ArrayList<>();
        long from = queue.offset();
        try (SegmentLog.Reader reader = log.read(from)) {
            for (SegmentLog.Entry entry; found.size() < enough && (entry = reader.next()) != null; ) {
                var in = new DataInputStream(new ByteArrayInputStream(entry.body()));
                from = found.isEmpty() ? entry.offset() : from;
                boolean ours = in.readUTF().equals(generation);
                for (long last; ours && found.size() < enough && (last = in.readLong()) != 0; ) {
                    if (last <= queue.admitted()) {
                        JournalFrames.skip(in);
                    } else {
                        Stream.of(requireNonNull(JournalFrames.read(in, Overflow.Parked[].class)))
                                .filter(one -> one.number() > queue.admitted()
                                        && one.arrival().cause().rule().equals(queue.rule()))
                                .forEach(found::add);
                    }
                }
            }
        }
        return new Unparked(found, from);
    }

    /** Writes the state for a peer, without what is this data folder's own. Nothing may be parked or admitted meanwhile. */
    public void writeTo(DataOutputStream out) throws IOException {
        synchronized (snapshots) {
            Capture capture = capture();
            capture.changes().forEach(change -> change.lives.clear());
            JournalFrames.writeSeries(out, capture.changes());
            for (Overflow.Queue queue : capture.queues()) {
                Unparked some = readParked(queue, JournalCommit.MOST_ITEMS);
                while (!some.finals().isEmpty()) {
                    JournalFrames.write(out, some.finals());
                    some = readParked(queue.after(some), JournalCommit.MOST_ITEMS);
                }
            }
            JournalFrames.writeNothing(out);
        }
    }

    /** Reads what {@link #writeTo} wrote, and changes nothing yet. */
    public Copy readFrom(DataInputStream in) throws IOException {
        var copy = new Copy(host.newId(), log.endOffset(), JournalFrames.readSeries(in, JournalCommit.class));
        for (Overflow.Parked[] some; (some = JournalFrames.read(in, Overflow.Parked[].class)) != null; ) {
            append(new Commit(copy.generation, List.of(some), new JournalCommit()));
        }
        return copy;
    }

    /** A state that was put together in memory, and has no overflow. */
    public Copy copyOf(Backlog other) {
        return new Copy(host.newId(), log.endOffset(), other.copy());
    }

    /**
     * Puts the copy in place of the backlog, and commits. {@code before} and {@code after} run around the change, with
     * the lock held throughout.
     */
    public boolean install(Copy copy, Runnable before, Runnable after) {
        synchronized (snapshots) {
            synchronized (this) {
                lock.lock();
                try {
                    before.run();
                    unwritten.clear();
                    generation = copy.generation;
                    backlog.clear();
                    copy.changes.forEach(backlog::apply);
                    backlog.overflow().moveTo(copy.parkedFrom);
                    after.run();
                } finally {
                    lock.unlock();
                }
            }
            return commit();
        }
    }

    @Override
    public void close() {
        try {
            log.close();
        } catch (IOException e) {
            LOG.warn("The producer's journal did not close in good order: {}", e.toString());
        }
    }

    /** {@code alongside} sees the backlog exactly as this commit leaves it on the disk. */
    private synchronized void write(Runnable alongside) throws IOException {
        // Nothing more is taken while a commit is still failing, so that later changes of one task merge in memory.
        writeUnwritten();
        lock.lock();
        try {
            if (backlog.hasUnsaved()) {
                JournalCommit change = backlog.takeUnsaved();
                unwritten.add(new Commit(generation, backlog.overflow().writeUnsaved(change), change));
            }
            alongside.run();
        } finally {
            lock.unlock();
        }
        writeUnwritten();
    }

    private void writeUnwritten() throws IOException {
        while (!unwritten.isEmpty()) {
            append(unwritten.element());
            unwritten.remove();
        }
    }

    private synchronized void append(Commit commit) throws IOException {
        var record = new ByteArrayOutputStream();
        var out = new DataOutputStream(record);
        out.writeUTF(commit.generation());
        // In small frames, so that reading a few of them does not inflate them all.
        List<Overflow.Parked> parked = commit.parked();
        for (int from = 0; from < parked.size(); from += JournalCommit.MOST_ITEMS) {
            List<Overflow.Parked> some = parked.subList(from, Math.min(parked.size(), from + JournalCommit.MOST_ITEMS));
            out.writeLong(some.get(some.size() - 1).number());
            JournalFrames.write(out, some);
        }
        out.writeLong(0);
        long size = JournalFrames.write(out, commit.change());
        disk.write(log, record.toByteArray());
        replayBytes += size;
    }

    private synchronized Capture capture() throws IOException {
        List<JournalCommit> changes = new ArrayList<>();
        List<Overflow.Queue> queues = new ArrayList<>();
        write(() -> {
            changes.addAll(backlog.copy());
            queues.addAll(backlog.overflow().queues());
        });
        return new Capture(generation, log.endOffset(), changes, queues);
    }

    private void snapshot() throws IOException {
        synchronized (snapshots) {
            Capture capture = capture();
            snapshots.save(file -> {
                var out = new DataOutputStream(file);
                out.writeInt(FORMAT);
                out.writeUTF(capture.generation());
                out.writeLong(capture.offset());
                snapshotBytes = JournalFrames.writeSeries(out, capture.changes());
            });
            savedGeneration = capture.generation();
            snapshotAt = host.elapsed();
            synchronized (this) {
                replayBytes = 0;
            }
            // The snapshot before this one keeps its part of the log, in case this one is ever found damaged.
            log.removeBefore(Math.min(previousNeededFrom, capture.neededFrom()));
            previousNeededFrom = capture.neededFrom();
        }
    }

    private long load(DataInputStream in) throws IOException {
        requireKnown(in.readInt());
        generation = in.readUTF();
        savedGeneration = generation;
        long offset = in.readLong();
        JournalFrames.readSeries(in, JournalCommit.class).forEach(backlog::apply);
        previousNeededFrom =
                new Capture(generation, offset, List.of(), backlog.overflow().queues()).neededFrom();
        return offset;
    }

    /** Says whether no record was missing. */
    private boolean replay(long from) throws IOException {
        boolean complete = log.endOffset() >= from;
        log.skipTo(from);
        // Parked FINALs lie further back, and those records must be whole too.
        long expected = Math.min(from, previousNeededFrom);
        try (SegmentLog.Reader reader = log.read(expected)) {
            for (SegmentLog.Entry entry; (entry = reader.next()) != null; expected = entry.offset() + 1) {
                complete &= entry.offset() == expected;
                var in = new DataInputStream(new ByteArrayInputStream(entry.body()));
                if (entry.offset() >= from && in.readUTF().equals(generation)) {
                    while (in.readLong() != 0) {
                        JournalFrames.skip(in);
                    }
                    backlog.apply(requireNonNull(JournalFrames.read(in, JournalCommit.class)));
                }
                // JSON of this kind deflates to about a quarter.
                replayBytes += entry.offset() >= from ? 4L * entry.body().length : 0;
            }
        }
        if (complete && expected == log.endOffset()) {
            return true;
        }
        LOG.error(
                "The producer's journal is damaged. What it has lost is taken from a peer, or read from the stream again");
        savedGeneration = "";
        return false;
    }
}
