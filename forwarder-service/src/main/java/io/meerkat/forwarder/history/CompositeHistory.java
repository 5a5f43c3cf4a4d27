package io.meerkat.forwarder.history;

import io.meerkat.forwarder.store.CompositeFilter;
import io.meerkat.forwarder.store.ForwarderStore;
import io.meerkat.forwarder.store.RecordAges;
import io.meerkat.forwarder.store.StoredNotes;
import io.meerkat.host.Host;
import io.meerkat.messages.HistoryPosition;
import io.meerkat.messages.Message;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The composite events, each stored once and in order of arrival. A reader keeps its place as a {@link HistoryPosition}. Row
 * numbers never leave this class, since they differ between replicas and change when a peer's state is copied. Thread-safe,
 * though only the follower adds events.
 */
public final class CompositeHistory {
    private static final String END = "end";

    /** One mute can give thousands of notices in a row. */
    private static final int ROWS_PAST_NOTICES = 500;

    /** What one read found, and the position to read on from, which is past the events that did not match. */
    public record ReadResult(List<Message.Composite> found, HistoryPosition passed) {}

    /** Changes what the store holds, as by putting another replica's state into it. */
    public interface Replacement<E extends Exception> {
        void run() throws E;
    }

    /** The newest row. It is stored as a note, so that it is remembered even when retention has removed the row. */
    private record End(long seq, HistoryPosition mark) {}

    private final ForwarderStore store;
    private final Host host;
    private final ReadWriteLock numbering = new ReentrantReadWriteLock();
    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
    private volatile End end;

    public CompositeHistory(ForwarderStore store, Host host) {
        this.store = store;
        this.host = host;
        this.end = storedEnd(store);
    }

    /** Stores the events that are new, in one transaction. Only the follower may call it. */
    public void add(List<Message.Composite> composites) {
        Set<String> seen = new HashSet<>(store.seqsOf(composites.stream()
                        .map(composite -> composite.event().id())
                        .toList())
                .keySet());
        List<Message.Composite> fresh = new ArrayList<>();
        for (Message.Composite composite : composites) {
            if (seen.add(composite.event().id())) {
                fresh.add(composite);
            }
        }
        if (fresh.isEmpty()) {

            return;
        }
        var next = new End(end.seq() + fresh.size(), HistoryPosition.after(fresh.get(fresh.size() - 1)));

        store.append(end.seq() + 1, fresh, host.wall(), Map.of(END, StoredNotes.encode(next)));
        end = next;
        watchers.forEach(Runnable::run);
    }

    /** Keeps readers out while the rows are renumbered. */
    public <E extends Exception> void replace(Replacement<E> replacement) throws E {
        Lock lock = numbering.writeLock();
        lock.lock();
        try {
            replacement.run();
            end = storedEnd(store);
        } finally {
            lock.unlock();
        }
        watchers.forEach(Runnable::run);
    }

    /** The watcher is run after each arrival, and must not wait. */
    public void watch(Runnable watcher) {
        watchers.add(watcher);
    }

    void unwatch(Runnable watcher) {
        watchers.remove(watcher);
    }

    public HistoryPosition end() {
        return end.mark();
    }

    /** Reads the matching events after a position, oldest first. */
    public ReadResult read(CompositeFilter filter, HistoryPosition after, int atMost) {
        return readOn(
                after,
                atMost,
                (from, upTo) -> withoutNotices(atMost, from, (seq, rows) -> store.read(filter, seq, upTo, rows), 0));
    }

    /** Reads the next event or notice for a sink that takes these rules, or all rules if none is given. */
    public ReadResult next(List<String> rules, HistoryPosition after) {
        return readOn(
                after, 1, (from, upTo) -> store.next(rules, from, upTo).stream().toList());
    }

    private ReadResult readOn(
            HistoryPosition after, int atMost, BiFunction<Long, Long, List<Message.Composite>> query) {
        return withStableNumbers(() -> {
            End upTo = end;
            long from = locate(after, upTo);
            if (from >= upTo.seq()) {
                return new ReadResult(List.of(), after);
            }
            List<Message.Composite> found = query.apply(from, upTo.seq());
            return new ReadResult(
                    found, found.size() < atMost ? upTo.mark() : HistoryPosition.after(found.get(atMost - 1)));
        });
    }

    /** Reads the matching events before the one that {@code before} names, or from the end if that is null. */
    List<Message.Composite> readNewestFirst(CompositeFilter filter, @Nullable HistoryPosition before, int atMost) {
        return withStableNumbers(() -> {
            End upTo = end;
            long last = before == null ? upTo.seq() : locate(before, upTo);
            // A position whose event is not stored is located before where that event would be, so nothing is left out
            // then.
            boolean stored = before != null && seqOf(before.id()).isPresent();
            return withoutNotices(
                    atMost, stored ? last - 1 : last, (seq, rows) -> store.readNewestFirst(filter, seq, rows), -1);
        });
    }

    /**
     * Fills a page with composite events, passing over the notices among them.
     *
     * @param query reads so many rows from a place
     * @param step what to add to the number of the last row read, to get the place from which to read on
     */
    private List<Message.Composite> withoutNotices(
            int atMost, long start, BiFunction<Long, Integer, List<Message.Composite>> query, int step) {
        List<Message.Composite> page = new ArrayList<>();
        long place = start;
        for (int wanted = atMost; ; wanted = Math.max(wanted, ROWS_PAST_NOTICES)) {
            List<Message.Composite> rows = query.apply(place, wanted);
            rows.stream()
                    .filter(row -> row.notice() == null)
                    .limit(atMost - page.size())
                    .forEach(page::add);
            if (page.size() == atMost || rows.size() < wanted) {
                return page;
            }
            // If retention has removed that row meanwhile, it has removed all the older ones too.
            place = seqOf(rows.get(wanted - 1).event().id()).orElse(0L) + step;
        }
    }

    /** Counts the events of these rules, or of all rules if none is given, after a position. */
    public long count(List<String> rules, HistoryPosition after) {
        return withStableNumbers(() -> store.count(rules, locate(after, end)));
    }

    public Optional<Message.Composite> find(String id) {
        return withStableNumbers(() -> seqOf(id).flatMap(seq -> store.next(List.of(), seq - 1, seq)));
    }

    /** Orders two positions. They are equal if this history has nothing between them. */
    public int compare(HistoryPosition one, HistoryPosition other) {
        return one.equals(other)
                ? 0
                : withStableNumbers(() -> {
                    End upTo = end;
                    return Long.compare(locate(one, upTo), locate(other, upTo));
                });
    }

    /**
     * Removes composite events from the oldest on, and stops at the first that is too young or lies after one of the
     * readers, so that the history never has a hole. Returns how many it removed.
     */
    public int prune(long storedBefore, Supplier<List<HistoryPosition>> readers, int atMost) {
        return withStableNumbers(() -> {
            End upTo = end;
            long passed = readers.get().stream()
                    .mapToLong(reader -> locate(reader, upTo))
                    .reduce(upTo.seq(), Math::min);
            List<Map.Entry<Long, Long>> old = store.oldest(atMost).headMap(passed, true).entrySet().stream()
                    .takeWhile(row -> row.getValue() < storedBefore)
                    .toList();
            // Rows from before the clock was set go with the next that has a date, or when a whole batch has none.
            int count = old.size();
            while (old.size() < atMost
                    && count > 0
                    && old.get(count - 1).getValue() < RecordAges.earliestKnown(storedBefore)) {
                count--;
            }
            if (count > 0) {
                store.removeUpTo(old.get(count - 1).getKey());
            }
            return count;
        });
    }

    /**
     * Returns the last row that a reader at the position has no need of. If the position's own event has been removed, was lost or
     * has yet to come, its place in the log decides. When in doubt the result is early, so that nothing is skipped.
     */
    private long locate(HistoryPosition reader, End upTo) {
        if (reader.id().equals(upTo.mark().id())) {
            return upTo.seq();
        }
        return seqOf(reader.id())
                .orElseGet(() -> reader.position().compareTo(upTo.mark().position()) > 0
                        ? upTo.seq()
                        : store.firstFrom(reader.position()).orElse(upTo.seq() + 1) - 1);
    }

    private Optional<Long> seqOf(String id) {
        return Optional.ofNullable(store.seqsOf(List.of(id)).get(id));
    }

    /** Does work that no replacement of the store can come in the middle of. */
    public <T> T withStableNumbers(Supplier<T> work) {
        Lock lock = numbering.readLock();
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    private static End storedEnd(ForwarderStore store) {
        return store.note(END)
                .map(note -> StoredNotes.decode(note, End.class))
                .orElse(new End(0, HistoryPosition.START));
    }
}
