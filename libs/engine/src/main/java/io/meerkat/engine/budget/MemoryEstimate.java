package io.meerkat.engine.budget;

import io.meerkat.model.event.Event;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One measurement of an engine's state, with an account for each holder. An event that several holders share counts in
 * each of their accounts, and once in the total. A snapshot preserves sharing, so a restored engine measures the same.
 */
public final class MemoryEstimate {
    private final IdentityHashMap<Event, Account> lastHolders = new IdentityHashMap<>();
    private final Set<List<String>> layouts = new HashSet<>();
    private long total;

    /** The bytes that one holder keeps alive. All its references to an event must be added before another holder's. */
    public final class Account {
        private final Set<List<String>> ownLayouts = new HashSet<>();
        private @Nullable List<String> lastLayout;
        private long bytes;

        public void add(long more) {
            bytes += more;
            total += more;
        }

        @SuppressWarnings("ReferenceEquality") // A layout that is equal but not the same instance only costs a lookup.
        public void add(@Nullable Event event) {
            Account before = event == null ? this : lastHolders.put(event, this);
            if (event == null || before == this) {
                return;
            }
            long weight = SizeEstimates.ofEvent(event);
            bytes += weight;
            total += before == null ? weight : 0;
            List<String> names = event.data().names();
            if (names != lastLayout && ownLayouts.add(names)) {
                long ofNames = SizeEstimates.ofNames(names);
                bytes += ofNames;
                total += layouts.add(names) ? ofNames : 0;
            }
            lastLayout = names;
        }

        public long bytes() {
            return bytes;
        }
    }

    public Account open() {
        return new Account();
    }

    public long total() {
        return total;
    }
}
