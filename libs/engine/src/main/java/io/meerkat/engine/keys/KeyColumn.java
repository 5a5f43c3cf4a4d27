package io.meerkat.engine.keys;

import io.meerkat.model.event.KeyFields;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What one owner keeps for some of a table's keys, found by the key's number and listed in the order of entry. */
public final class KeyColumn<E extends KeyColumn.Entry> {
    /** A filtered rule may have a few keys of many, so the array is in pages that are made when needed. */
    private static final int PAGE_BITS = 5;

    private static final int PAGE = 1 << PAGE_BITS;

    /** Something that is kept for one key. */
    public abstract static class Entry {
        String id = "";
        int number = KeyTable.NONE;

        /** As {@link KeyFields#keyOf} gives it. */
        public final String id() {
            return id;
        }

        /** Its key's number in the table, or {@link KeyTable#NONE} once it has been removed. */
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

    /** The key must have no entry yet. */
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
