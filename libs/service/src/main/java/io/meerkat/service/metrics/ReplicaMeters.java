package io.meerkat.service.metrics;

import io.meerkat.bus.Bus;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.cluster.SiteClock;
import io.meerkat.replication.following.Followers;
import io.meerkat.service.settings.Settings;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.io.File;
import java.util.List;
import java.util.stream.Stream;

/** What every process tells of itself: much as the cluster's list does, but without needing the broker. */
final class ReplicaMeters {
    private final Replica replica;
    private final Bus bus;
    private final SiteClock clock;
    private final File dataDir;
    private final Gauges ready;
    private final Gauges lag;
    private final Gauges leases;
    private final Gauges problems;
    private final Gauges busUp;
    private final Counter outages;
    private final Gauges clockWrong;
    private final Gauges diskFree;
    private final Gauges diskSize;
    private boolean wasUp = true;

    ReplicaMeters(
            Replica replica, Bus bus, SiteClock clock, Settings settings, Followers followers, MeterRegistry meters) {
        this.replica = replica;
        this.bus = bus;
        this.clock = clock;
        this.dataDir = settings.dataDir().toFile();
        ready = new Gauges(meters, "meerkat.service.ready", "1 if all of the service's readers have caught up");
        lag = new Gauges(meters, "meerkat.follower.lag", "Messages behind the site's furthest reader of the stream");
        leases = new Gauges(meters, "meerkat.lease.held", "1 at the holder, and 0 at a replica that could take over");
        problems = new Gauges(meters, "meerkat.problems", "Problems that health and the cluster's list name");
        busUp = new Gauges(meters, "meerkat.bus.up", "1 while the broker, or the embedded log, stores messages");
        outages = Counter.builder("meerkat.bus.outages")
                .description("Times that the broker, or the embedded log, has stopped storing messages")
                .register(meters);
        clockWrong = new Gauges(meters, "meerkat.clock.wrong", "1 if the clock is unset or far from the receivers'");
        diskFree = new Gauges(meters, "meerkat.disk.free.bytes", "Room left on the data folder's disk");
        diskSize = new Gauges(meters, "meerkat.disk.size.bytes", "Size of the data folder's disk");
        Sampler.start("replica", followers, meters, this::look);
    }

    private boolean look() {
        Heartbeat self = replica.self();
        List<Heartbeat> live =
                Stream.concat(Stream.of(self), replica.peers().stream()).toList();
        ready.set(self.services(), service -> Tags.of("service", service), service -> isReady(self, service) ? 1 : 0);
        lag.set(self.readers().entrySet(), reader -> Tags.of("follower", reader.getKey()), reader ->
                (double) reader.getValue().lagAmong(live));
        leases.set(
                self.leases().entrySet(), lease -> Tags.of("lease", lease.getKey()), lease -> lease.getValue() ? 1 : 0);
        problems.set(self.problems().size());
        boolean up = bus.outage().isEmpty();
        outages.increment(wasUp && !up ? 1 : 0);
        wasUp = up;
        busUp.set(up ? 1 : 0);
        clockWrong.set(clock.problem().isPresent() ? 1 : 0);
        diskFree.set((double) dataDir.getUsableSpace());
        diskSize.set((double) dataDir.getTotalSpace());
        return true;
    }

    private static boolean isReady(Heartbeat self, String service) {
        return self.readersOf(service).values().stream()
                .allMatch(reader -> reader.state() == Heartbeat.State.FOLLOWING);
    }
}
