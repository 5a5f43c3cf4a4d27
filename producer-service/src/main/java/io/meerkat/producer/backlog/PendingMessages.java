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
    public record Letter(long number, String json) {}

    /** The new messages, and the number up to which all have been published. */
    record Saved(List<Letter> added, long removedUpTo) {}

    private final NavigableMap<Long, String> letters = new TreeMap<>();
    private long last;
    private long saved;
    private long removedUpTo;
    private boolean unsaved;

    public void add(String json) {
        letters.put(++last, json);
        unsaved = true;
    }

    public List<Letter> after(long number, int atMost) {
        List<Letter> found = new ArrayList<>();
        for (Map.Entry<Long, String> letter : letters.tailMap(number, false).entrySet()) {
            if (found.size() == atMost) {
                break;
            }
            found.add(new Letter(letter.getKey(), letter.getValue()));
        }
        return found;
    }

    /** Forgets published messages. That is not worth a write of its own, since readers recognise a repeat by its id. */
    public void removeUpTo(long number) {
        letters.headMap(number, true).clear();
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
        List<Letter> some = after(0, JournalCommit.MOST_ITEMS);
        while (!some.isEmpty()) {
            target.accept(new Saved(some, removedUpTo));
            some = after(some.get(some.size() - 1).number(), JournalCommit.MOST_ITEMS);
        }
    }

    void apply(@Nullable Saved news) {
        if (news != null) {
            news.added().forEach(letter -> letters.put(letter.number(), letter.json()));
            removeUpTo(news.removedUpTo());
            last = Math.max(removedUpTo, letters.isEmpty() ? last : Math.max(last, letters.lastKey()));
            saved = last;
        }
    }
}
