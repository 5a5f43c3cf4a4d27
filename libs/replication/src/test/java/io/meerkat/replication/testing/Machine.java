package io.meerkat.replication.testing;

import io.meerkat.bus.Topic;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Publisher;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A simulated machine that runs one service, again and again, on a disk that outlasts each process. */
public final class Machine {
    /** What a service's logic is built from, new for each life. */
    public record Parts(
            Life life,
            Connection bus,
            Replica replica,
            Followers followers,
            Path folder,
            MeterRegistry meters,
            Machine machine) {
        public FollowerBuilder follower(String name, Topic topic) {
            return new FollowerBuilder(followers, machine.bookmarks(), name, topic);
        }

        /** The service's view of the definitions. */
        public Definitions definitions(Kind... kinds) {
            var store = machine.kept(
                    MemoryDefinitions.class, () -> new MemoryDefinitions(machine.service, machine.bookmarks()));
            return new Definitions(store, Set.of(kinds), new Publisher(bus), followers);
        }
    }

    private final World world;
    private final Broker broker;
    private final String service;
    private final String name;
    private final Consumer<Parts> assemble;
    private final Map<Class<?>, Object> disk = new HashMap<>();
    private final List<Throwable> faults = new ArrayList<>();
    private final Path root;
    private int wipes;
    private long skew;
    private Parts parts;

    /** {@code root} is a folder of its own. {@code assemble} builds the service, just before its followers start. */
    public Machine(World world, Broker broker, String service, String name, Path root, Consumer<Parts> assemble) {
        this.world = world;
        this.broker = broker;
        this.service = service;
        this.name = name;
        this.root = root;
        this.assemble = assemble;
    }

    public String service() {
        return service;
    }

    public String name() {
        return name;
    }

    /** Those of its latest life. */
    public Parts parts() {
        return parts;
    }

    public Life life() {
        return parts.life();
    }

    /** A store on its disk, made on first use. */
    public <T> T kept(Class<T> type, Supplier<T> fresh) {
        if (!disk.containsKey(type)) {
            disk.put(type, fresh.get());
        }
        return type.cast(disk.get(type));
    }

    public MemoryBookmarks bookmarks() {
        return kept(MemoryBookmarks.class, MemoryBookmarks::new);
    }

    public Machine start() {
        if (parts != null) {
            life().kill();
            faults.addAll(life().faults());
        }
        var life = new Life(world, name);
        life.skew(skew);
        Connection bus = broker.connect(life);
        var replica = new Replica(life, bus, name, List.of(service), broker.hasOneProcess(), broker::read);
        var meters = new SimpleMeterRegistry();
        Path folder = root.resolve("disk" + wipes);
        parts = new Parts(
                life,
                bus,
                replica,
                new Followers(replica, bus, folder.resolve("sync"), meters, broker::decode),
                folder,
                meters,
                this);
        assemble.accept(parts);
        parts.followers().start();
        return this;
    }

    /** Kills it, and gives it an empty disk. */
    public void wipe() {
        life().kill();
        disk.clear();
        wipes++;
    }

    public void skew(long millis) {
        skew = millis;
        life().skew(millis);
    }

    public boolean isReady() {
        return life().isRunning()
                && parts.followers().all().stream()
                        .allMatch(follower -> follower.status().state() == Heartbeat.State.FOLLOWING);
    }

    /** What its workers and handlers have thrown, in all its lives. */
    public List<Throwable> faults() {
        return Stream.concat(faults.stream(), life().faults().stream()).toList();
    }
}
