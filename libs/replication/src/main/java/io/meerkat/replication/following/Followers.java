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
 * Makes and runs the process's {@link Follower}s, and the background work that lives as long as they do.
 *
 * <p>Followers start once every bean exists and before the port opens. They stop after the last request, and before the
 * bus and the database close. The service is ready when all of them have caught up.
 */
public final class Followers {

    /** What the followers of one process share. {@code scratch} is a folder for snapshots on their way to or from a peer. */
    record Context(
            Replica replica, Bus bus, ReadBarrier barrier, Decoder decoder, Path scratch, MeterRegistry meters) {}

    private final Context context;
    private final RetryingPublisher retryingPublisher;
    private final List<Follower> followers = new CopyOnWriteArrayList<>();
    private final List<Worker> workers = new CopyOnWriteArrayList<>();
    private final List<Runnable> starts = new CopyOnWriteArrayList<>();
    private final List<Runnable> stops = new CopyOnWriteArrayList<>();
    private volatile boolean running;

    /** {@code scratch} is a folder for snapshots on their way to or from a peer. */
    public Followers(Replica replica, Bus bus, Path scratch, MeterRegistry meters) {
        this(replica, bus, scratch, meters, Wire::decode);
    }

    public Followers(Replica replica, Bus bus, Path scratch, MeterRegistry meters, Decoder decoder) {
        var barrier = new ReadBarrier(
                replica, bus, topic -> followers.stream().flatMap(follower -> follower.lastRead(topic).stream()));
        this.context = new Context(replica, bus, barrier, decoder, scratch, meters);
        this.retryingPublisher = new RetryingPublisher(bus);
        workers.add(replica.host().worker("publish-again", retryingPublisher::retry));
        starts.add(barrier::start);
        stops.add(barrier::stop);
    }

    /**
     * Feeds a topic to a handler, from the time that the application starts. If the handler is a {@link StateMachine}, the
     * followers of this name at all replicas can copy each other's state.
     *
     * @param name such as {@code producer.signals}; health, metrics and backups show it
     */
    public synchronized Follower follow(String name, Topic topic, MessageHandler handler) {
        if (followers.stream().anyMatch(other -> other.name().equals(name))) {
            throw new IllegalArgumentException("There is a follower named " + name + " already");
        }
        var follower = new Follower(name, topic, handler, context);
        followers.add(follower);
        if (running) {
            follower.start();
        }
        return follower;
    }

    public RetryingPublisher retryingPublisher() {
        return retryingPublisher;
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
        return context.replica().host();
    }

    public List<Follower> all() {
        return followers;
    }

    /** One for each follower that hosts a state machine. */
    public List<StateTransfer> transfers() {
        return followers.stream()
                .flatMap(follower -> Stream.ofNullable(follower.transfer))
                .toList();
    }

    public synchronized void start() {
        running = true;
        try {
            context.replica().start();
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
        // The last stops first, because a handler may be waiting for a follower that was made before it.
        for (int i = followers.size() - 1; i >= 0; i--) {
            followers.get(i).stop();
        }
        stops.forEach(Runnable::run);
        context.replica().stop();
    }

    public boolean isRunning() {
        return running;
    }
}
