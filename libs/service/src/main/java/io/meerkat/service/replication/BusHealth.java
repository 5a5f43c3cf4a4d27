package io.meerkat.service.replication;

import io.meerkat.bus.Bus;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Ready means that messages can be stored and that every follower has caught up and is getting on. */
final class BusHealth implements HealthIndicator {
    private final Bus bus;
    private final Followers followers;

    BusHealth(Bus bus, Followers followers) {
        this.bus = bus;
        this.followers = followers;
    }

    @Override
    public Health health() {
        Health.Builder health = Health.up();
        Map<String, Follower.Status> statuses = new TreeMap<>();
        followers.all().forEach(follower -> statuses.put(follower.name(), follower.status()));
        List<Heartbeat.State> states =
                statuses.values().stream().map(Follower.Status::state).toList();
        if (states.contains(Heartbeat.State.CATCHING_UP) || states.contains(Heartbeat.State.SYNCING)) {
            health.outOfService();
        }
        if (states.contains(Heartbeat.State.FAILING) || states.contains(Heartbeat.State.STOPPED)) {
            health.down();
        }
        bus.outage().ifPresent(reason -> health.down().withDetail("outage", reason));
        return health.withDetail("followers", statuses).build();
    }
}
