package io.meerkat.engine.keys;

import io.meerkat.model.event.KeyFields;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one owner, such as a partition, keeps for some keys of a {@link KeyTable}. An entry is found by its key's
 * number, and entries are listed in the order in which they were added.
 */
public final class KeyColumn<E extends KeyColumn.Entry> {
    /**
     * The array is split into pages that are made on demand, because a filtered rule may have only a few keys of many.
     */
    private static final int PAGE_BITS = 5;

    private static final int PAGE = 1 << PAGE_BITS;

    /** Something that is kept for one key. */
    public abstract static class Entry {
        String id = "";
        int number = KeyTable.NONE;

        /** Returns the key, in the form that {@link KeyFields#keyOf} gives. */
        public final String id() {
            return id;
        }

        /** Returns the key's number in the table, or {@link KeyTable#NONE} once the entry has been removed. */
        public final int number() {
            return number;
        }
    }

    private final KeyTable table;
    private final List<E> entries = new ArrayList<>();
    private @Nullable Entry[] @Nullable [] pages = {};

    public KeyColumn(KeyTable table) {
        this.table = table;
    }

    public KeyTable table() {
        return table;
    }

    @SuppressWarnings("unchecked") // Only entries of that class are added.
    public @Nullable E get(int number) {
        int index = number >>> PAGE_BITS;
        @Nullable Entry[] page = index < pages.length ? pages[index] : null;
        return page == null ? null : (E) page[number & (PAGE - 1)];
    }

    public @Nullable E find(String id) {
        return get(table.find(id));
    }

    /** Adds the entry for a key that has none yet. */
    public E add(String id, E entry) {
        entry.number = table.acquire(id);
        entry.id = table.id(entry.number);
        entries.add(entry);
        place(entry);
        return entry;
    }

    public void removeIf(Predicate<? super E> chosen) {
        for (E entry : entries) {
            if (chosen.test(entry)) {
                table.release(entry.number);
                entry.number = KeyTable.NONE;
            }
        }
        if (entries.removeIf(entry -> entry.number == KeyTable.NONE)) {
            pages = new Entry[0][];
            entries.forEach(this::place);
        }
    }

    public List<E> list() {
        return Collections.unmodifiableList(entries);
    }

    public int size() {
        return entries.size();
    }

    private void place(Entry entry) {
        int index = entry.number >>> PAGE_BITS;
        if (index >= pages.length) {
            pages = Arrays.copyOf(pages, Math.max(index + 1, pages.length * 3 / 2));
        }
        @Nullable Entry[] page = pages[index] == null ? new Entry[PAGE] : pages[index];
        page[entry.number & (PAGE - 1)] = entry;
        pages[index] = page;
    }
}
