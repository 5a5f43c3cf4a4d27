package io.meerkat.replication.following;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Topic;
import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import io.meerkat.messages.Wire;
import io.meerkat.replication.cluster.Replica;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * Makes and runs the process's {@link Follower}s. Register one in a bean's constructor:
 *
 * <pre>{@code
 * follower = followers.of("forwarder.composites", Topic.COMPOSITES)
 *         .on(Message.Composite.class, (composite, delivery) -> database.write(() -> {
 *             history.add(composite);
 *             bookmarks.save("forwarder.composites", delivery.bookmark());
 *         }))
 *         .register();
 * }</pre>
 *
 * <p>Followers start once every bean exists and before the port opens. They stop after the last request, and before the
 * bus and the database close. The service is ready when all of them have caught up.
 */
public final class Followers {

    private final Replica replica;
    private final Bus bus;
    private final Path scratch;
    private final List<Worker> workers = new CopyOnWriteArrayList<>();
    private final List<Runnable> starts = new CopyOnWriteArrayList<>();
    private final List<Runnable> stops = new CopyOnWriteArrayList<>();
    private final Bookmarks bookmarks;
    private final MeterRegistry meters;
    private final Decoder decoder;
    private final List<Follower> followers = new CopyOnWriteArrayList<>();
    private volatile boolean running;

    /** {@code scratch} is a folder for snapshots on their way to or from a peer. */
    public Followers(Replica replica, Bus bus, Bookmarks bookmarks, Path scratch, MeterRegistry meters) {
        this(replica, bus, bookmarks, scratch, meters, Wire::decode);
    }

    public Followers(
            Replica replica, Bus bus, Bookmarks bookmarks, Path scratch, MeterRegistry meters, Decoder decoder) {
        this.decoder = decoder;
        this.replica = replica;
        this.scratch = scratch;
        this.bus = bus;
        this.bookmarks = bookmarks;
        this.meters = meters;
    }

    /** Begins to describe a follower. Its name, such as {@code producer.signals}, keys its bookmark, health and metrics. */
    public FollowerBuilder of(String name, Topic topic) {
        return new FollowerBuilder(
                name, topic, decoder, bookmarks, lease -> new Lease(lease, topic, replica, bus), this::register);
    }

    private synchronized Follower register(FollowerBuilder plan) {
        if (followers.stream().anyMatch(other -> other.name().equals(plan.name))) {
            throw new IllegalArgumentException("There is a follower named " + plan.name + " already");
        }
        var follower = new Follower(plan, replica, bus, scratch, meters);
        followers.add(follower);
        if (running) {
            follower.start();
        }
        return follower;
    }

    /** Has a worker run for as long as the followers do. */
    public synchronized void runBeside(Worker worker) {
        workers.add(worker);
        if (running) {
            worker.start();
        }
    }

    /** Has something start before the followers and stop after them. Call it before they start. */
    public void runAround(Runnable start, Runnable stop) {
        starts.add(start);
        stops.add(stop);
    }

    public Host host() {
        return replica.host();
    }

    public List<Follower> all() {
        return followers;
    }

    /** Those of the followers that share their state. */
    public List<StateTransfer> handovers() {
        return followers.stream()
                .flatMap(follower -> Stream.ofNullable(follower.handover))
                .toList();
    }

    public synchronized void start() {
        running = true;
        try {
            replica.start();
            starts.forEach(Runnable::run);
            followers.forEach(Follower::start);
            workers.forEach(Worker::start);
        } catch (RuntimeException e) {
            stop();
            throw e;
        }
    }

    public void stop() {
        running = false;
        workers.forEach(Worker::close);
        // Last first, because a handler may be waiting for a follower that was made before it.
        for (int i = followers.size() - 1; i >= 0; i--) {
            followers.get(i).stop();
        }
        stops.forEach(Runnable::run);
        replica.stop();
    }

    public boolean isRunning() {
        return running;
    }
}
