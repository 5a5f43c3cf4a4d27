package io.meerkat.clustering.learners;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Topic;
import io.meerkat.host.Host;
import io.meerkat.learning.ClusterPlot;
import io.meerkat.learning.SampleFate;
import io.meerkat.learning.ThresholdBook;
import io.meerkat.learning.ThresholdVersion;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.LogRecord.History;
import io.meerkat.messages.LogRecord.ModelCommand;
import io.meerkat.messages.LogRecord.ModelCommand.Target;
import io.meerkat.messages.Message;
import io.meerkat.messages.RecordValidation;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.enrichment.Enrichment;
import io.meerkat.model.event.KeyFields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.cluster.SiteClock;
import io.meerkat.replication.definitions.AppliedChange;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Publisher;
import io.meerkat.replication.following.StateMachine;
import io.meerkat.replication.trouble.TroubleReporter;
import io.meerkat.service.metrics.Sampler;
import io.meerkat.service.settings.Settings;
import io.meerkat.web.ApiException;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/**
 * Runs every model's learner on the log. Requests reach a learner only through the log as well, so every replica learns
 * the same and can answer any request. Only the holder of the lease publishes thresholds. Thread-safe.
 */
@Component
public class Learners implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Learners.class);

    /** How long a request waits for something that it can also answer without. */
    private static final Duration COURTESY = Duration.ofSeconds(5);

    /**
     * How long a request waits for its thresholds to be published. That is longer than another replica takes to replace
     * a frozen lease holder.
     */
    private static final Duration HANDOVER = Duration.ofSeconds(45);

    /** Fitting thousands of keys on a small board takes a while. */
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Definitions definitions;
    private final Publisher publisher;
    private final SiteClock clock;
    private final Host host;
    private final Replica replica;
    private final LearningStore store;
    private final Bookmark start;
    private final Duration saveEvery;
    private final LeaseHolder holder;
    private final HolderAgreement agreement;
    private final Follower follower;

    Learners(
            Definitions definitions,
            Followers followers,
            Replica replica,
            Publisher publisher,
            SiteClock clock,
            Settings settings,
            ClusteringSettings clustering,
            TroubleReporter troubles,
            MeterRegistry meters) {
        this.definitions = definitions;
        this.publisher = publisher;
        this.clock = clock;
        this.replica = replica;
        host = followers.host();
        saveEvery = clustering.saveEvery();
        store = new LearningStore(settings.dataDir().resolve("clustering"), host);
        start = store.load();
        agreement = new HolderAgreement(replica);
        follower = followers.follow("clustering.learners", Topic.LOG, new LearningMachine());
        holder = new LeaseHolder(store::learning, follower, publisher, host, clock);
        holder.alsoStep(new NoThresholdAlarms(
                () -> holder.lease().isHeld() ? store.learning().missingThresholds() : Map.of(),
                troubles,
                host::elapsed)::review);
        holder.alsoStep(() -> agreement.review(follower));
        followers.runBeside(holder.worker());
        replica.contribute(draft -> {
            if (follower.isFollowing()) {
                draft.facts().put(History.LEARNED_TYPES, Json.write(learnedTypes()));
            }
        });
        Sampler.start("models", followers, meters, new ModelMeters(store::learning, holder, meters)::look);
    }

    /**
     * Tells a listener of each threshold update as it goes to the log, at the replica that holds the lease and no other. An
     * update may come twice, and one that a newer has already replaced is passed over. The listener must not wait.
     */
    public void onUpdate(Consumer<ThresholdVersion> listener) {
        holder.onUpdate(listener);
    }

    public LeaseHolder holder() {
        return holder;
    }

    /** The latest MQTT messages that were set aside, oldest first. */
    public List<RejectedMessage> rejected(String model) {
        requireCaughtUp();
        return store.learning().rejected(model);
    }

    /** A model's definition, even if it was registered a moment ago at another replica. */
    public ModelDefinition definition(String model) {
        if (definitions.find(Kind.MODEL, model).isEmpty() && publisher.outage().isEmpty()) {
            awaitDefinitions();
        }
        return (ModelDefinition) definitions.get(Kind.MODEL, model).definition();
    }

    /** Where the wanted keys and contexts stand. Thresholds that are on their way to the log are waited for, briefly. */
    public List<CurrentThresholds> current(String model, BiPredicate<String, String> wanted) {
        requireCaughtUp();
        if (publisher.outage().isEmpty()) {
            awaitTold(model, COURTESY);
        }
        return store.learning().current(model, wanted);
    }

    /** The versions that are kept for a key and context, newest first. */
    public List<ThresholdVersion> history(String model, String key, String context) {
        return store.learning().history(model, key, context);
    }

    public ClusterPlot portrait(String model, String key, String context) {
        return store.learning().portrait(model, key, context);
    }

    /**
     * Has every replica obey an instruction, and returns where its keys stand once the thresholds that follow are in the
     * log. It works at any replica.
     *
     * @throws ApiException 409 if it is refused at its place in the log, or 412 if that is for a newer pin
     */
    public List<CurrentThresholds> instruct(String model, Instruction instruction) {
        requireCaughtUp();
        var command = new ModelCommand(
                host.newId(), model, instruction.verb(), instruction.targets(), instruction.note(), clock.now());
        Follower.await(follower.submit(command, delivery -> store.learning().refusal(command)), PATIENCE)
                .ifPresent(refusal -> {
                    throw new ApiException(
                            refusal.startsWith(ThresholdBook.NEWER_PIN)
                                    ? HttpStatus.PRECONDITION_FAILED
                                    : HttpStatus.CONFLICT,
                            refusal);
                });
        if (!awaitTold(model, HANDOVER)) {
            throw ApiException.unavailable(
                    "the request is stored and will take effect, but its thresholds are not in the log yet");
        }
        Predicate<String> keys = instruction.keys();
        return store.learning().current(model, (key, context) -> keys.test(key));
    }

    /** Adds past readings to a model's samples, and then fits their keys. Repeating this adds nothing more. */
    public List<CurrentThresholds> learnFrom(String model, List<Reading> history, long now) {
        requireCaughtUp();
        Uploads.records(model, history, now).forEach(record -> publisher.publishAndConfirm(Topic.LOG, record));
        KeyFields per = definition(model).per();
        Enrichment enrichment = definitions.enrichment();
        List<Target> keys = history.stream()
                .map(reading -> per.keyOf(enrichment.enrich(reading.stamp("", 0, now))))
                .filter(Objects::nonNull)
                .distinct()
                .map(key -> new Target(key, null, Map.of(), null))
                .toList();
        return Chunks.of(keys, Publisher.MAX_MESSAGE_BYTES / 2).stream()
                .flatMap(chunk -> instruct(model, new Instruction(ModelCommand.Verb.FIT, chunk, null)).stream())
                .toList();
    }

    /** Counts what the model holds of some past readings that suit it. Those without a time cannot be looked up. */
    public Map<SampleFate, Long> fatesOf(String model, List<Reading> history) {
        return store.learning().fatesOf(model, Uploads.events("", history));
    }

    /**
     * If the model is being registered again unchanged, first publishes its present revision. A decider that has lost
     * its state would otherwise give the model a new revision, and ignore the thresholds that are learned under the old
     * one.
     */
    public void restateIfUnchanged(Definition model) {
        Supplier<Optional<Registered>> same = () -> definitions
                .find(Kind.MODEL, model.name())
                .filter(entry -> entry.definition().document().equals(model.document()));
        if (same.get().isPresent()) {
            // Definitions that are behind the log could bring back a model that has been deleted.
            awaitDefinitions();
            same.get().ifPresent(entry -> publisher.publishAndConfirm(Topic.LOG, entry.restated()));
        }
    }

    /** Waits briefly for the learners to reach a change, so that its writer is not shown the fits from before it. */
    public void awaitChange(AppliedChange change) {
        follower.awaitPosition(change.epoch(), change.offset(), COURTESY);
    }

    /** Returns once the service knows every definition that any service has taken so far. */
    public void awaitDefinitions() {
        requireCaughtUp();
        definitions.follower().requireLatest(PATIENCE);
    }

    private boolean awaitTold(String model, Duration patience) {
        long mark = store.learning().mark(model);
        long deadline = host.elapsed() + patience.toMillis();
        try {
            while (host.elapsed() < deadline) {
                if (store.learning().awaitTold(model, mark)) {
                    return true;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    /** The follower has stopped by now, and made its last save. */
    @Override
    public void close() throws IOException {
        store.close();
    }

    private void read(LogRecord record, Delivery delivery) {
        Optional<String> fault = RecordValidation.fault(record);
        if (fault.isPresent()) {
            LOG.warn("Learning passes over offset {}: {}", delivery.offset(), fault.get());
            return;
        }
        store.apply(record, delivery.body());
        boolean owes = store.learning().owes();
        holder.read(record, owes);
        agreement.read(delivery, owes);
        if (record instanceof DefinitionChange) {
            replica.announce();
        }
        if (record instanceof ModelCommand) {
            // Receivers send events again if the log loses them, but nobody sends an operator's pin again.
            follower.checkpointSoon();
        }
    }

    private List<String> learnedTypes() {
        return store.learning().models().stream()
                .map(model -> (ModelDefinition) model.definition())
                .filter(model -> model.method() != ModelDefinition.Method.NORMAL)
                .map(ModelDefinition::type)
                .distinct()
                .toList();
    }

    private void requireCaughtUp() {
        follower.requireCaughtUp(COURTESY);
    }

    private final class LearningMachine implements StateMachine {
        @Override
        public boolean reads(Class<? extends Message> type) {
            return LogRecord.class.isAssignableFrom(type);
        }

        @Override
        public void apply(Message message, Delivery delivery) {
            read((LogRecord) message, delivery);
        }

        @Override
        public Bookmark resume() {
            return start;
        }

        @Override
        public void checkpoint(Bookmark bookmark) {
            store.save(bookmark);
        }

        @Override
        public Duration checkpointEvery() {
            return saveEvery;
        }

        private List<Registered> inForce() {
            return Stream.concat(Learning.SURROUNDINGS.stream(), Stream.of(Kind.MODEL))
                    .flatMap(kind -> definitions.list(kind).stream())
                    .toList();
        }

        @Override
        public void onGap(Gap gap) {
            store.snapshotNext();
            store.learning().bridgeGap(inForce());
        }

        @Override
        public void onCaughtUp(Delivery end) {
            // Definitions that are behind could still hold a model that has been deleted.
            if (definitions.follower().awaitPosition(end.epoch(), end.offset(), PATIENCE)
                    && store.learning().adoptMissing(inForce())) {
                store.snapshotNext();
            }
        }

        @Override
        public void snapshot(OutputStream out, Runnable release) throws IOException {
            store.writeTo(out);
        }

        @Override
        public void restore(InputStream in, Bookmark bookmark) throws IOException {
            store.replaceFrom(in);
            agreement.restored();
        }
    }
}
