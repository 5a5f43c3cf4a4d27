package io.meerkat.clustering.learners;

import io.meerkat.bus.Topic;
import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import io.meerkat.learning.ThresholdVersion;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.LogRecord.ModelCommand;
import io.meerkat.messages.LogRecord.Thresholds;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.replication.cluster.SiteClock;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Lease;
import io.meerkat.replication.following.Publisher;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Does what only the holder of the clustering lease may do: publishing thresholds, and talking to MQTT brokers. One
 * worker does all of it. Thread-safe.
 */
public final class LeaseHolder {
    static final String LEASE = "clustering";

    private final Supplier<Learning> learning;
    private final Lease lease;
    private final Publisher publisher;
    private final Host host;
    private final SiteClock clock;
    private final Worker worker;
    private final ThresholdPublisher thresholdPublisher;
    private final List<LongSupplier> steps = new CopyOnWriteArrayList<>();
    private final List<Consumer<Thresholds>> readers = new CopyOnWriteArrayList<>();

    LeaseHolder(Supplier<Learning> learning, Follower follower, Publisher publisher, Host host, SiteClock clock) {
        this.learning = learning;
        this.lease = follower.lease(LEASE);
        this.publisher = publisher;
        this.host = host;
        this.clock = clock;
        worker = host.worker("clustering-holder", this::step);
        thresholdPublisher = new ThresholdPublisher(learning, lease, publisher, follower, worker);
        lease.onChange(worker::wake);
    }

    /** Has the worker take a further step, at least once a second and whenever the lease or a model changes. */
    public void alsoStep(LongSupplier step) {
        steps.add(step);
    }

    /** Tells a listener of each record of thresholds that is read from the log, before the next step. It must not wait. */
    public void onThresholds(Consumer<Thresholds> listener) {
        readers.add(listener);
    }

    public Worker worker() {
        return worker;
    }

    public Lease lease() {
        return lease;
    }

    /** In order of name. */
    public List<Registered> models() {
        return learning.get().models();
    }

    /** A model's keys that have, or have had, thresholds. */
    public List<String> keys(String model) {
        return learning.get().keys(model);
    }

    /** The newest version of each of a key's contexts. */
    public List<ThresholdVersion> versions(String model, String key) {
        return learning.get().versions(model, key);
    }

    /**
     * Puts an MQTT message in the log, as the thresholds that it asks for or as the reason why it is invalid. The
     * result completes once that is stored.
     */
    public CompletableFuture<Void> submit(String model, Instruction instruction, ModelCommand.Heard heard) {
        return worker.wokenBy(publisher.publish(
                Topic.LOG,
                new ModelCommand(
                        host.newId(),
                        model,
                        instruction.verb(),
                        instruction.targets(),
                        instruction.note(),
                        clock.now(),
                        heard)));
    }

    void onUpdate(Consumer<ThresholdVersion> listener) {
        thresholdPublisher.addListener(listener);
    }

    /** Takes note of a record that the learners have applied, and of whether thresholds are owed after it. */
    void read(LogRecord record, boolean owes) {
        if (record instanceof Thresholds thresholds) {
            readers.forEach(reader -> reader.accept(thresholds));
        }
        if (record instanceof Thresholds || record instanceof DefinitionChange || owes) {
            worker.wake();
        }
    }

    private long step() {
        long pause = thresholdPublisher.step();
        for (LongSupplier step : steps) {
            pause = Math.min(pause, step.getAsLong());
        }
        return pause;
    }
}
