package io.meerkat.model.event;

import org.jspecify.annotations.Nullable;

/**
 * Lets equal immutable values share one instance, since an open run can hold its events for days. It is only a cache:
 * a lost update or a collision costs memory and never changes a result.
 */
final class Shared<T> {
    private static final int SLOTS = 1 << 14;

    static final Shared<String> TEXTS = new Shared<>();

    private final @Nullable Object[] slots = new Object[SLOTS];

    @SuppressWarnings("unchecked") // The slot equals a T.
    T share(T value) {
        int hash = value.hashCode();
        int slot = (hash ^ (hash >>> 16)) & (SLOTS - 1);
        Object known = slots[slot];
        if (known != null && value.equals(known)) {
            return (T) known;
        }
        slots[slot] = value;
        return value;
    }
}
