package io.meerkat.decider.deciding;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Topic;
import io.meerkat.decider.recent.LastEvents;
import io.meerkat.engine.ChangeEffects;
import io.meerkat.engine.Engine;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.rule.Decision;
import io.meerkat.host.Host;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Message;
import io.meerkat.messages.RecordValidation;
import io.meerkat.messages.Signal;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.definitions.AppliedChange;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Publisher;
import io.meerkat.replication.following.StateMachine;
import io.meerkat.service.definitions.RegisteredDefinition.StateChange;
import io.meerkat.web.EventStream;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.zone.ZoneRulesProvider;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** Feeds the log to the engine, publishes what it decides, keeps in step with its peers, and lets requests look at it between records. Thread-safe. */
public final class Decider {
    static final String FOLLOWER = "decider.engine";

    private static final Duration PATIENCE = Duration.ofSeconds(15);

    /** How long a read waits for the engine to reach the end of the log, before it shows what there is. */
    public static final Duration READ_PATIENCE = Duration.ofSeconds(2);

    private static final Duration LOOK_UP_EVERY = Duration.ofMillis(250);
    private static final long REVIEW_MILLIS = 250;
    private static final long START_OVER_MILLIS = 30_000;
    private static final int PARTS_OF_HEAP = 6;
    private static final long MOST_TO_REPLAY = 64L << 20;

    /**
     * What one decider is set to.
     *
     * @param folder for the snapshots
     * @param snapshotAfter how many bytes of the log bring on a snapshot early
     * @param version as {@link #version()} gives it
     * @param patience how long it waits for room for one FINAL
     */
    public record Options(Path folder, Duration snapshotEvery, long snapshotAfter, String version, Duration patience) {
        public Options(Path folder, Duration snapshotEvery, String version) {
            this(folder, snapshotEvery, MOST_TO_REPLAY, version, PATIENCE);
        }

        /** Takes snapshots often enough that retention never removes records which a restart would have to replay. */
        Options within(long retentionBytes) {
            return new Options(folder, snapshotEvery, Math.min(snapshotAfter, retentionBytes / 4), version, patience);
        }
    }

    /** The outbox has stayed full, or is full as the process stops. */
    private static final class NoRoomException extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        NoRoomException() {
            super("the broker takes no FINALs, so the log has to wait");
        }
    }

    private final Host host;
    private final Followers followers;
    private final Duration patienceForRoom;
    private final long snapshotAfter;

    private final DeciderSnapshots snapshots;
    private final FinalOutbox outbox;

    private final PeerAgreement agreement;
    private final DeciderState state;
    private final SignalSubscribers subscribers = new SignalSubscribers();
    private final LastEvents sources = new LastEvents();
    private final Definitions definitions;
    private final Duration snapshotEvery;
    private final Counter events;
    private final Counter finals;
    private final Follower follower;

    // Only the follower uses these.
    private Bookmark restoredAt;
    private long unsavedBytes;
    private int lastAffected;
    private long startedOverAt = -START_OVER_MILLIS;

    /** Reads the newest sound snapshot. The decider starts and stops with the followers. */
    public Decider(
            Options options,
            Replica replica,
            Bus bus,
            Followers followers,
            Definitions definitions,
            MeterRegistry meters) {
        this.host = replica.host();
        this.followers = followers;
        this.definitions = definitions;
        this.snapshotEvery = options.snapshotEvery();
        this.patienceForRoom = options.patience();
        this.snapshotAfter = options.snapshotAfter();

        this.snapshots = new DeciderSnapshots(options.folder());
        this.outbox = new FinalOutbox(replica, bus, followers, options.version());

        this.agreement = new PeerAgreement(replica, new Publisher(bus), options.version(), meters);
        this.state = new DeciderState(host, outbox, agreement);
        this.events = Counter.builder("meerkat.decider.events")
                .description("Events read from the log, including those that a receiver sent again")
                .register(meters);
        this.finals = Counter.builder("meerkat.decider.finals")
                .description("Composite events that the rules gave")
                .register(meters);
        this.restoredAt = loadSnapshot();
        replica.contribute(draft -> draft.problems().addAll(state.problems()));

        this.follower = followers.follow(FOLLOWER, Topic.LOG, new EngineMachine());
        followers.runBeside(host.worker("decider-review", this::review));
    }

    /**
     * Names the engine and time zone rules in use. Two deciders decide alike only if this is equal. Later versions sort
     * later.
     */
    public static String version() {
        return String.format(
                Locale.ROOT,
                "%04d/%s",
                Engine.VERSION,
                ZoneRulesProvider.getVersions("UTC").lastKey());
    }

    /** Looks at the engine once it has read what was in the log when the call began, or has had time to. */
    public <T> T inspect(Function<Inspector, T> question) {
        follower.awaitLatest(READ_PATIENCE);
        return state.look(question);
    }

    /** The offset of the last record that the engine has applied. It cannot change while a question is being answered. */
    public long appliedOffset() {
        return state.applied().offset();
    }

    /** Looks at the engine as it is, without waiting for it to read on. */
    public <T> T glance(Function<Inspector, T> question) {
        return state.look(question);
    }

    /** The sources that it has heard, up to the end of the log if that is in reach. */
    public LastEvents sources() {
        return inspect(engine -> sources);
    }

    /** Looks at the engine once it has applied a change of definition. */
    public <T> T inspectAfter(AppliedChange change, Function<Inspector, T> question) {
        follower.awaitPosition(change.epoch(), change.offset(), READ_PATIENCE);
        return state.look(question);
    }

    /** Says what a change of definition has done, once the engine has applied it. */
    public StateChange reportOn(AppliedChange change) {
        ChangeEffects effects = inspectAfter(
                        change,
                        engine -> Optional.ofNullable(
                                state.effectsOf(change.change().revision())))
                .orElse(null);
        return new ChangeReport(change.outcome(), effects, definitions.list(Kind.MODEL), true).toStateChange();
    }

    /** An engine to try changes on. There is none if it would take too much of the heap that the live rules need. */
    public Optional<Engine> copyOfEngine() {
        follower.awaitLatest(READ_PATIENCE);
        return state.copy(Runtime.getRuntime().maxMemory() / PARTS_OF_HEAP);
    }

    /** Puts a command, made from a fresh id, in the log, and returns how many things it affected there. */
    public int command(Function<String, LogRecord.Command> command) {
        return Follower.await(follower.submit(command.apply(host.newId()), delivery -> lastAffected), PATIENCE);
    }

    /** Traces a rule, and sends its signals to the stream until the client leaves. */
    public void watch(String rule, EventStream stream) {
        state.trace(rule, () -> {
            subscribers.add(rule, stream);
            return true;
        });
        try {
            stream.serve();
        } finally {
            state.trace(rule, () -> subscribers.remove(rule, stream));
        }
    }

    Optional<RuleFigures> figures() {
        return state.figures();
    }

    private Bookmark loadSnapshot() {
        state.discard();
        Optional<DeciderSnapshots.Saved> saved = snapshots.load();
        state.restore(saved.map(DeciderSnapshots.Saved::snapshot).orElseGet(DeciderSnapshot::empty));
        return saved.map(DeciderSnapshots.Saved::bookmark).orElse(Bookmark.START);
    }

    private long review() {

        outbox.review(state.applied());
        agreement.step(follower);
        return REVIEW_MILLIS;
    }

    private void onRecord(LogRecord record, Delivery place) {
        if (!state.isSound()) {
            if (host.elapsed() - startedOverAt >= START_OVER_MILLIS) {
                startOver();
            }
            throw new IllegalStateException("the engine failed at offset " + place.offset()
                    + ", and goes back to its snapshot; it may need more memory");
        }
        awaitRoom();
        lastAffected = 0;
        try {
            state.apply(record, place, decision -> announce(decision, place));
        } catch (NoRoomException e) {
            // The log gives the same FINALs again, at the same positions, so producers drop those that they have.
            startOver();
            throw e;
        }
        unsavedBytes += place.body().length;
        if (unsavedBytes > snapshotAfter) {
            follower.checkpointSoon();
        }
        if (record instanceof LogRecord.EventBatch batch) {
            heard(batch);
        } else if (record instanceof LogRecord.Spooled spooled) {
            spooled.batches().forEach(this::heard);
        } else if ((record instanceof LogRecord.DefinitionChange change && change.row() == null)
                || record instanceof LogRecord.Command) {
            // Receivers resend their events after a power cut, but nobody resends a definition or a command, so it is
            // saved soon. One row is not worth a snapshot, since its table is restated if the log loses it.
            follower.checkpointSoon();
        }
    }

    private void heard(LogRecord.EventBatch batch) {
        events.increment(batch.readings().size());
        if (RecordValidation.fault(batch).isEmpty()) {
            sources.hear(batch);
        }
    }

    private void startOver() {
        startedOverAt = host.elapsed();
        follower.startOver();
    }

    private void awaitRoom() {
        long deadline = host.elapsed() + patienceForRoom.toMillis();
        while (!outbox.awaitRoom(LOOK_UP_EVERY)) {
            if (!followers.isRunning() || Thread.currentThread().isInterrupted() || host.elapsed() >= deadline) {
                throw new NoRoomException();
            }
        }
    }

    private void announce(Decision decision, Delivery place) {
        if (decision instanceof Decision.Fired fired) {
            finals.increment();
            subscribers.tell(fired.composite());
            awaitRoom();
        } else if (decision instanceof Decision.Routed || decision instanceof Decision.Noticed) {
            awaitRoom();
        } else if (decision instanceof Decision.Traced traced) {
            subscribers.tell(traced.signal());
        } else if (decision instanceof Decision.Cancelled cancelled) {
            // It does not queue behind the FINALs, so that it reaches the producers before they start what it cancels.
            var unused = followers
                    .retryingPublisher()
                    .publish(
                            Topic.SIGNALS,
                            new Signal.Cancel(
                                    cancelled.rule(),
                                    cancelled.key(),
                                    cancelled.reason(),
                                    place.epoch(),
                                    place.offset(),
                                    cancelled.at()));
        } else if (decision instanceof Decision.Answered answered) {
            lastAffected = answered.affected();
        }
    }

    private final class EngineMachine implements StateMachine {
        @Override
        public boolean reads(Class<? extends Message> type) {
            return LogRecord.class.isAssignableFrom(type);
        }

        @Override
        public void apply(Message message, Delivery delivery) {
            onRecord((LogRecord) message, delivery);
        }

        @Override
        public Bookmark resume() {
            return state.isSound() ? restoredAt : loadSnapshot();
        }

        @Override
        public void checkpoint(Bookmark bookmark) {
            snapshots.save(state::writeTo, bookmark);
            unsavedBytes = 0;
        }

        @Override
        public Duration checkpointEvery() {
            return snapshotEvery;
        }

        /** What was lost may have defined rules, which the stored definitions still have. */
        @Override
        public void onGap(Gap gap) {
            definitions.restate();
        }

        @Override
        public void snapshot(OutputStream out, Runnable release) throws IOException {
            state.writeTo(out);
        }

        @Override
        public void restore(InputStream in, Bookmark bookmark) throws IOException {
            state.restore(DeciderSnapshot.readFrom(in));
        }
    }
}
