package io.meerkat.receiver.subscriptions;

import io.meerkat.model.value.Json;
import io.meerkat.receiver.appending.LogAppender;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Lets any receiver say how a subscription is doing. The receiver that holds the subscriptions puts their status in its
 * heartbeats, and the others read it there. Thread-safe.
 */
final class StatusBoard {
    private static final String FACT = "receiver.input.";
    private static final int MAX_IN_HEARTBEAT = 200;

    /** This is longer than the lease takes to move. */
    private static final long VACANT_MILLIS = 10_000;

    private final Subscriptions subscriptions;
    private final Replica replica;
    private final String name;
    private volatile long heldAt;

    StatusBoard(Subscriptions subscriptions, Replica replica) {
        this.subscriptions = subscriptions;
        this.replica = replica;
        this.name = replica.name();
        this.heldAt = replica.host().elapsed();
        replica.contribute(this::addToHeartbeat);
    }

    SubscriptionStatus of(String input) {
        return subscriptions
                .stats(input)
                .map(stats -> stats.status(name))
                .or(() -> reportedByPeer(input))
                .orElseGet(() -> SubscriptionStatus.unheld(
                        input,
                        isVacant() ? "no receiver holds the subscriptions, which takes the site's broker" : null));
    }

    /** Lists the subscriptions that have a problem, in order of name. */
    List<SubscriptionStatus> withProblems() {
        return subscriptions.inputs().stream()
                .map(this::of)
                .filter(status -> status.problem() != null)
                .toList();
    }

    private Optional<SubscriptionStatus> reportedByPeer(String input) {
        return replica.peers().stream()
                .map(peer -> peer.facts().get(FACT + input))
                .filter(Objects::nonNull)
                .findFirst()
                .map(json -> Json.MAPPER.readValue(json, SubscriptionStatus.class));
    }

    private boolean isVacant() {
        return !replica.isAlone() && replica.host().elapsed() - heldAt > VACANT_MILLIS;
    }

    private void addToHeartbeat(Heartbeat.Draft draft) {
        List<SubscriptionStatus> own = subscriptions.allStats().values().stream()
                .map(stats -> stats.status(name))
                .sorted(Comparator.comparing((SubscriptionStatus status) -> status.problem() == null)
                        .thenComparing(SubscriptionStatus::input))
                .limit(MAX_IN_HEARTBEAT)
                .toList();
        for (SubscriptionStatus status : own) {
            draft.facts().put(FACT + status.input(), Json.MAPPER.writeValueAsString(status));
            if (status.problem() != null) {
                draft.problems().add("input '" + status.input() + "': " + status.problem());
            }
        }
        if (!own.isEmpty()
                || subscriptions.inputs().isEmpty()
                || replica.peers().stream().anyMatch(peer -> peer.leases().getOrDefault(LogAppender.LEASE, false))) {
            heldAt = replica.host().elapsed();
        }
    }
}
