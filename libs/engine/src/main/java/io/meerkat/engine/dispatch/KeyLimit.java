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
 * Keeps a partition within its rules' {@code maxKeys}, and within its part of the site's budget. A key with a hold, an
 * alarm or a silence under way is never evicted; when only those are left, new keys are turned away.
 */
public final class KeyLimit {
    private static final long IDLE_MILLIS = Duration.ofHours(1).toMillis();

    private final Partition partition;

    /** The site's budget has no room for more keys here. */
    private boolean full;

    /** Only spares a search: no key could be evicted at the last one, and nothing has changed since. */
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

    /** Counts keys, or parts of keys, that the budget has cost. */
    public void countShed(long keys) {
        overBudget += keys;
    }

    /**
     * The keys that the budget may evict: first those with nothing under way, and of those the ones that have gone quiet and
     * then the newest. Sensors report in turns, so taking those unheard for longest would cost every one of them its past.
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

    /** Whether it has a run, a cooldown or a held event. */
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

    /** Whether a new key may be added. If not, that is counted and made a trouble. */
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

    /** Goes a tenth below {@code maxKeys}, so that shedding is rare. */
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

    /** One trouble stands for all the rules, under the name of the oldest. */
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
