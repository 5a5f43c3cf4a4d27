package io.meerkat.replication.testing;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.meerkat.bus.Topic;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A world with a broker and machines, and the few things that every test does with them. */
public final class SimulatedSite implements AutoCloseable {
    private static final long PATIENCE_MILLIS = 120_000;

    public final World world;
    public final Broker broker;
    private final FileSystem disks = Jimfs.newFileSystem(Configuration.unix());
    private final List<Machine> machines = new ArrayList<>();
    private final Connection operator;

    public SimulatedSite(long seed) {
        world = new World(seed);
        broker = new Broker(world);
        operator = broker.connect(new Life(world, "operator"));
    }

    /** Starts one more replica of a service. */
    public Machine start(String service, Consumer<Machine.Parts> assemble) {
        String name = service + (machines(service).size() + 1);
        var machine = new Machine(world, broker, service, name, disks.getPath("/", name), assemble);
        machines.add(machine);
        return machine.start();
    }

    public List<Machine> machines() {
        return machines;
    }

    public List<Machine> machines(String service) {
        return machines.stream()
                .filter(machine -> machine.service().equals(service))
                .toList();
    }

    /** Plays some other service. Returns once the message is stored. */
    public void publish(Topic topic, Message message) {
        CompletableFuture<Void> stored = operator.publish(topic, Wire.encode(message));
        await("a message to be stored", stored::isDone);
        stored.join();
    }

    public void await(String what, BooleanSupplier condition) {
        if (!world.runUntil(condition, PATIENCE_MILLIS)) {
            throw new AssertionError("waited in vain for " + what + "; thrown: " + faults());
        }
    }

    /** Waits until every process that is running is ready. */
    public void awaitReady() {
        await(
                "every replica to be ready",
                () -> machines.stream()
                        .allMatch(
                                machine -> machine.isReady() || !machine.life().isRunning()));
    }

    public List<Throwable> faults() {
        return machines.stream().flatMap(machine -> machine.faults().stream()).toList();
    }

    @Override
    public void close() {
        try {
            disks.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
