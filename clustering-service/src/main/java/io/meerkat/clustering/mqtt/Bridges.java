package io.meerkat.clustering.mqtt;

import io.meerkat.clustering.learners.LeaseHolder;
import io.meerkat.host.Host;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.replication.cluster.Replica;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** Keeps a {@link Bridge} for each model with {@code mqtt}, while this replica holds the lease. */
final class Bridges {
    private final LeaseHolder holder;
    private final Host host;

    /** Only the holder's worker changes it. */
    private final Map<String, Bridge> bridges = new ConcurrentSkipListMap<>();

    Bridges(LeaseHolder holder, Replica replica) {
        this.holder = holder;
        this.host = replica.host();
        holder.alsoStep(this::step);
        holder.onThresholds(record ->
                Optional.ofNullable(bridges.get(record.model())).ifPresent(bridge -> bridge.onThresholds(record)));
        replica.watch(this::problem);
    }

    /** Says what is wrong with any bridge. Never waits. */
    Optional<String> problem() {
        return bridges.values().stream()
                .flatMap(bridge -> bridge.problem().stream())
                .reduce((one, other) -> one + "; " + other);
    }

    /** Call it only when the holder's worker has stopped, or from its step. */
    void close() {
        bridges.values().forEach(Bridge::close);
        bridges.clear();
    }

    private long step() {
        if (!holder.lease().isHeld()) {
            close();
            return Long.MAX_VALUE;
        }
        Map<String, Registered> wanted = new TreeMap<>();
        holder.models().stream()
                .filter(entry -> ((ModelDefinition) entry.definition()).mqtt() != null)
                .forEach(entry -> wanted.put(entry.definition().name(), entry));
        bridges.forEach((name, bridge) -> adapt(name, bridge, wanted.get(name)));
        wanted.forEach((name, entry) -> bridges.computeIfAbsent(name, unused -> open(entry, Set.of())));
        return bridges.values().stream().mapToLong(Bridge::step).min().orElse(Long.MAX_VALUE);
    }

    /** The old bridge ends before the next begins, or its withdrawals could land on the next one's thresholds. */
    private void adapt(String name, Bridge bridge, @Nullable Registered next) {
        if (next != null && bridge.follow(next)) {
            return;
        }
        if (next != null && bridge.publishesLike(next)) {
            bridge.close();
            bridges.put(name, open(next, bridge.published()));
        } else if (bridge.retire()) {
            bridge.close();
            bridges.remove(name);
        }
    }

    private Bridge open(Registered entry, Set<String> published) {
        return new Bridge(entry, published, holder, host);
    }
}
