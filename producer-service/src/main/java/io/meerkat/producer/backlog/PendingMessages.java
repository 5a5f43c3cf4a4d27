package io.meerkat.producer.backlog;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The messages for one topic that have yet to be published for good, in order. Not thread-safe. */
public final class PendingMessages {
    /** A pending message, as JSON. */
    public record PendingMessage(long number, String json) {}

    /** The new messages, and the number up to which all have been published. */
    record Saved(List<PendingMessage> added, long removedUpTo) {}

    private final NavigableMap<Long, String> batch = new TreeMap<>();
    private long last;
    private long saved;
    private long removedUpTo;
    private boolean unsaved;

    public void add(String json) {
        batch.put(++last, json);
        unsaved = true;
    }

    public List<PendingMessage> after(long number, int atMost) {
        List<PendingMessage> found = new ArrayList<>();
        for (Map.Entry<Long, String> pending : batch.tailMap(number, false).entrySet()) {
            if (found.size() == atMost) {
                break;
            }
            found.add(new PendingMessage(pending.getKey(), pending.getValue()));
        }
        return found;
    }

    /** Forgets published messages. That is not worth a write of its own, since readers recognise a repeat by its id. */
    public void removeUpTo(long number) {
        batch.headMap(number, true).clear();
        removedUpTo = Math.max(removedUpTo, number);
    }

    boolean hasUnsaved() {
        return unsaved;
    }

    Saved takeUnsaved() {
        var news = new Saved(after(saved, Integer.MAX_VALUE), removedUpTo);
        saved = last;
        unsaved = false;
        return news;
    }

    void writeAll(Consumer<Saved> target) {
        List<PendingMessage> some = after(0, JournalCommit.MOST_ITEMS);
        while (!some.isEmpty()) {
            target.accept(new Saved(some, removedUpTo));
            some = after(some.get(some.size() - 1).number(), JournalCommit.MOST_ITEMS);
        }
    }

    void apply(@Nullable Saved news) {
        if (news != null) {
            news.added().forEach(pending -> batch.put(pending.number(), pending.json()));
            removeUpTo(news.removedUpTo());
            last = Math.max(removedUpTo, batch.isEmpty() ? last : Math.max(last, batch.lastKey()));
            saved = last;
        }
    }
}
