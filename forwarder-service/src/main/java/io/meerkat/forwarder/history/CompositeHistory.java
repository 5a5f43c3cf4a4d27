package io.meerkat.forwarder.history;

import io.meerkat.forwarder.store.CompositeFilter;
import io.meerkat.forwarder.store.ForwarderStore;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The composite events, each once and in order of arrival. Readers keep their places as {@link HistoryPosition}s. Row numbers never
 * leave this class, since they differ between replicas and change in a SYNC. Thread-safe, though only the follower adds.
 */
public final class CompositeHistory {
    private static final String END = "end";
    private static final CompositeFilter ALL = CompositeFilter.ofRules(List.of());

    /** What one read found, and the place to read on from, which is past whatever did not match. */
    public record Stretch(List<Message.Composite> found, HistoryPosition passed) {}

    /** Changes what the store holds, as by putting another replica's state into it. */
    public interface Replacement<E extends Exception> {
        void run() throws E;
    }

    /** The newest row, which is remembered even when retention has removed it. */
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

    /** Stores those that are new, in one transaction. Only the follower may call it. */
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

    public Stretch read(CompositeFilter filter, HistoryPosition after, int atMost) {
        return numbered(() -> {
            End upTo = end;
            long from = locate(after, upTo);
            if (from >= upTo.seq()) {
                return new Stretch(List.of(), after);
            }
            List<Message.Composite> found = store.read(filter, from, upTo.seq(), atMost);
            return new Stretch(
                    found, found.size() < atMost ? upTo.mark() : HistoryPosition.after(found.get(atMost - 1)));
        });
    }

    /** Newest first, from before the mark's own composite event, or from the end. */
    List<Message.Composite> readBack(CompositeFilter filter, @Nullable HistoryPosition before, int atMost) {
        return numbered(() -> {
            End upTo = end;
            long last = before == null ? upTo.seq() : locate(before, upTo);
            // A mark without a row of its own is placed before where that would be.
            boolean own = before != null && store.seqsOf(List.of(before.id())).containsKey(before.id());
            return store.readBack(filter, own ? last - 1 : last, atMost);
        });
    }

    public long count(CompositeFilter filter, HistoryPosition after) {
        return numbered(() -> store.count(filter, locate(after, end)));
    }

    public Optional<Message.Composite> find(String id) {
        return numbered(() -> Optional.ofNullable(store.seqsOf(List.of(id)).get(id))
                .flatMap(seq -> store.read(ALL, seq - 1, seq, 1).stream().findAny()));
    }

    /** Orders two places. They are equal if this history has nothing between them. */
    public int compare(HistoryPosition one, HistoryPosition other) {
        return one.equals(other)
                ? 0
                : numbered(() -> {
                    End upTo = end;
                    return Long.compare(locate(one, upTo), locate(other, upTo));
                });
    }

    /**
     * Removes composite events from the oldest on, and stops at the first that is too young or lies after one of the
     * readers, so that the history never has a hole. Returns how many it removed.
     */
    public int prune(long storedBefore, Supplier<List<HistoryPosition>> readers, int atMost) {
        return numbered(() -> {
            End upTo = end;
            long passed =
                    readers.get().stream().mapToLong(mark -> locate(mark, upTo)).reduce(upTo.seq(), Math::min);
            List<Long> old = store.oldest(atMost).headMap(passed, true).entrySet().stream()
                    .takeWhile(row -> row.getValue() < storedBefore)
                    .map(Map.Entry::getKey)
                    .toList();
            if (!old.isEmpty()) {
                store.removeUpTo(old.get(old.size() - 1));
            }
            return old.size();
        });
    }

    /**
     * The last row that a reader at the mark has no need of. A mark whose own row has gone, has yet to come or was lost
     * is placed by its position, and early when in doubt.
     */
    private long locate(HistoryPosition mark, End upTo) {
        if (mark.id().equals(upTo.mark().id())) {
            return upTo.seq();
        }
        Long seq = store.seqsOf(List.of(mark.id())).get(mark.id());
        if (seq != null) {
            return seq;
        }
        return mark.position().compareTo(upTo.mark().position()) > 0
                ? upTo.seq()
                : store.firstFrom(mark.position()).orElse(upTo.seq() + 1) - 1;
    }

    private <T> T numbered(Supplier<T> work) {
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
