package io.meerkat.receiver.appending;

import io.meerkat.bus.Bus;
import io.meerkat.replication.cluster.Heartbeat.State;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Whether sensors should be sent here: while the spool takes events, with or without the broker. Thread-safe. */
public final class Readiness implements HealthIndicator {
    /** Every start begins without a connection, and that is no outage yet. */
    private static final long CONNECT_MILLIS = 5_000;

    private final LogAppender appender;
    private final Followers followers;
    private final Bus bus;
    private final long startedAt;
    private volatile boolean started;

    public Readiness(LogAppender appender, Followers followers, Bus bus) {
        this.appender = appender;
        this.followers = followers;
        this.bus = bus;
        this.startedAt = followers.host().elapsed();
    }

    /** Whether the log is out of reach, so that there is no point in waiting to catch up with it. */
    public boolean isCutOff() {
        return bus.outage().isPresent() && followers.host().elapsed() - startedAt >= CONNECT_MILLIS;
    }

    @Override
    public Health health() {
        if (isCutOff() || followers.all().stream().allMatch(Follower::isCaughtUp)) {
            started = true;
        }
        SpoolStatus backlog = appender.backlog();
        boolean stopped =
                followers.all().stream().anyMatch(each -> each.status().state() == State.STOPPED);
        Health.Builder health =
                backlog.refusal() != null || stopped || appender.failure().isPresent()
                        ? Health.down()
                        : started ? Health.up() : Health.outOfService();
        appender.failure().ifPresent(failure -> health.withDetail("failure", failure));
        return health.withDetail("spool", backlog).build();
    }
}
