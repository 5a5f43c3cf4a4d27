package io.meerkat.engine.dispatch;

import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.engine.rule.Troubles;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps a partition within its rules' {@code maxKeys}, and within its share of the site's budget. A key with a hold, an
 * alarm or a silence under way is pinned, and is never evicted. When only pinned keys are left, new keys are refused.
 */
public final class KeyLimit {
    private static final long IDLE_MILLIS = Duration.ofHours(1).toMillis();

    private final Partition partition;

    /** Whether the site's budget has no room for more keys in this partition. */
    private boolean full;

    /** Caches that the last search found no key to evict, and that nothing has changed since. */
    private boolean allPinned;

    private long overMaxKeys;
    private long overBudget;

    KeyLimit(Partition partition) {
        this.partition = partition;
    }

    public boolean isFull() {
        return full;
    }

    public void setFull(boolean noRoom) {
        full = noRoom;
    }

    /** Counts keys that the budget has evicted or trimmed. */
    public void countShed(long keys) {
        overBudget += keys;
    }

    /**
     * Returns the keys that the budget may evict, in order. Those that are not busy come first. Within each group, the
     * keys that have been idle for an hour come first, and then the newest. Evicting the least recently used would cost
     * every sensor its history, because sensors report in turn.
     */
    public List<ClockedKey> evictable() {
        return evictable(Comparator.comparingLong(
                key -> key.clock() - key.lastTime() > IDLE_MILLIS ? Long.MIN_VALUE + key.serial() : -key.serial()));
    }

    private List<ClockedKey> evictable(Comparator<ClockedKey> order) {
        Map<Boolean, List<ClockedKey>> byBusy = partition.keys().stream()
                .filter(key -> !partition.isPinned(key))
                .collect(Collectors.partitioningBy(KeyLimit::isBusy));
        return Stream.of(false, true)
                .flatMap(busy -> byBusy.getOrDefault(busy, List.of()).stream().sorted(order))
                .toList();
    }

    /** Returns whether the key has a run, a cooldown or a buffered event. */
    public static boolean isBusy(ClockedKey key) {
        return key.buffered() > 0 || key.states().stream().anyMatch(state -> !state.isDisposable(key));
    }

    void addTo(RuleCounts counts) {
        counts.follow(RuleCounts.Of.SHED_KEYS, () -> overMaxKeys);
        counts.follow(RuleCounts.Of.SHED_FOR_BUDGET, () -> overBudget);
    }

    void invalidatePinnedCache() {
        allPinned = false;
    }

    /** Returns whether a new key may be added. A refusal is counted, and reported as a trouble. */
    boolean admits(String id) {
        int maxKeys = partition.signature.maxKeys();
        if (!full && partition.keys.size() >= maxKeys && !allPinned) {
            allPinned = partition.keys().stream().allMatch(partition::isPinned);
        }
        if (!full && (partition.keys.size() < maxKeys || !allPinned)) {
            return true;
        }
        overBudget += full ? 1 : 0;
        overMaxKeys += full ? 0 : 1;
        report(
                Troubles.Kind.REFUSED,
                () -> "new keys such as '" + partition.signature.per().display(id) + "' are turned away from "
                        + partition.describeRules() + ", since keys with a hold, an alarm or a silence under way fill "
                        + (full ? "their part of the site's budget" : "the maxKeys of " + maxKeys));
        return false;
    }

    boolean isExceeded() {
        return partition.keys.size() > partition.signature.maxKeys();
    }

    /** Evicts keys down to nine tenths of {@code maxKeys}, so that eviction is rare. */
    void evictExcess() {
        int maxKeys = partition.signature.maxKeys();
        List<ClockedKey> victims = evictable(Comparator.comparingLong(ClockedKey::lastOrdinal)).stream()
                .limit(partition.keys.size() - (maxKeys - maxKeys / 10))
                .toList();
        if (!victims.isEmpty()) {
            partition.remove(victims, "the rule reached maxKeys");
            overMaxKeys += victims.size();
            report(
                    Troubles.Kind.SHEDDING,
                    () -> "keys of " + partition.describeRules() + " are shed at the maxKeys of " + maxKeys);
        }
    }

    /** Reports one trouble for all the partition's rules, under the name of the oldest that is running. */
    private void report(Troubles.Kind kind, Supplier<String> message) {
        partition.handlers().stream()
                .filter(handler -> handler.rule().isRunning())
                .findFirst()
                .ifPresent(first -> partition
                        .context
                        .troubles()
                        .recordLoss(kind, first.rule().name(), message));
    }
}
