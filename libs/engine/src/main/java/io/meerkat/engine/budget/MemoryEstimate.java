package io.meerkat.engine.budget;

import io.meerkat.model.event.Event;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One weighing of an engine's state. An event that several hold counts once in the total and once for each of them. A
 * snapshot keeps which events are the same, so a restored engine weighs the same.
 */
public final class MemoryEstimate {
    private final IdentityHashMap<Event, Account> lastHolders = new IdentityHashMap<>();
    private final Set<List<String>> layouts = new HashSet<>();
    private long total;

    /** What one holder keeps alive. Its references to any one event must be entered together. */
    public final class Account {
        private final Set<List<String>> ownLayouts = new HashSet<>();
        private @Nullable List<String> lastLayout;
        private long bytes;

        public void add(long more) {
            bytes += more;
            total += more;
        }

        @SuppressWarnings("ReferenceEquality") // An equal but distinct layout only costs a second look.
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
