package io.meerkat.forwarder.sinks;

import static java.util.Objects.requireNonNull;

import io.meerkat.bus.Topic;
import io.meerkat.forwarder.history.CompositeHistory;
import io.meerkat.messages.DeadLetter;
import io.meerkat.messages.HistoryPosition;
import io.meerkat.messages.SinkMessage;
import io.meerkat.messages.SinkState;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.SinkDefinition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.definitions.AppliedChange;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Publisher;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Joins the sinks' definitions, which come through the log, to their states, which come through the stream of composite
 * events. Either may be far ahead of the other. Thread-safe, and never waits for the bus.
 */
public final class Sinks {
    private static final Logger LOG = LoggerFactory.getLogger(Sinks.class);

    /**
     * How long the replica that took a sink's registration has to publish its starting position, before any other does.
     */
    private static final long START_PATIENCE_MILLIS = 1_000;

    private final Replica replica;
    private final Definitions definitions;
    private final Follower composites;
    private final CompositeHistory history;
    private final SinkStates sinkStates;
    private final Runnable flush;
    private final Publisher publisher;
    private Map<String, Long> unannouncedSince = Map.of();
    private Set<String> orphans = Set.of();

    /** Where the history ended the last time that every defined sink had a starting position. */
    private volatile HistoryPosition baseline;

    public Sinks(
            Replica replica,
            Publisher publisher,
            Definitions definitions,
            Follower composites,
            CompositeHistory history,
            SinkStates sinkStates,
            Runnable flush) {
        this.replica = replica;
        this.publisher = publisher;
        this.definitions = definitions;
        this.composites = composites;
        this.history = history;
        this.sinkStates = sinkStates;
        this.flush = flush;
        this.baseline = history.end();
    }

    /**
     * Puts a registration or change into the stream of composite events. Answer its writer only once this completes:
     * whatever is caused after the answer then lies beyond it, at every replica.
     */
    public CompletableFuture<Void> announce(AppliedChange applied) {
        return definitions
                .find(Kind.SINK, applied.change().name())
                .map(entry -> submit(defined(entry, applied.epoch(), applied.offset(), null)))
                .orElseGet(() -> CompletableFuture.completedFuture(null));
    }

    /** How the sink stands, as far as this replica has been told. */
    public SinkStatus status(Registered entry) {
        SinkState state = sinkStates
                .find(SinkStates.keyOf(entry))
                .orElseGet(() -> SinkState.starting(defined(entry, 0, 0, null), history.end()));
        List<String> rules = ((SinkDefinition) entry.definition()).rules();
        return SinkStatus.of(state, history.count(rules, state.passed()), deadLetters(entry));
    }

    /** Makes a dead letter of a composite event, but only of the one that the sink keeps failing to deliver. */
    public Optional<CompletableFuture<Void>> skip(Registered entry, String compositeId) {
        return sinkStates
                .find(SinkStates.keyOf(entry))
                .filter(state -> state.isFailingAt(compositeId))
                .flatMap(state -> history.find(compositeId)
                        .map(HistoryPosition::after)
                        .map(stuck -> {
                            LOG.warn(
                                    "The sink '{}' was told to skip the composite event {}", state.name(), compositeId);
                            var letter = DeadLetter.of(state, stuck, requireNonNull(state.lastFailure()));
                            return submit(new SinkMessage.Progress(
                                    replica.host().newId(), List.of(state.skipping(stuck)), List.of(letter)));
                        }));
    }

    /** Oldest first. */
    public List<DeadLetter> deadLetters(Registered entry) {
        return sinkStates.letters().of(SinkStates.keyOf(entry));
    }

    /** Has dead letters sent again or discarded, by whichever replica delivers. */
    public CompletableFuture<Void> turn(List<DeadLetter> letters, DeadLetter.Phase phase) {
        List<DeadLetter> turned = letters.stream()
                .filter(letter -> letter.phase() != phase)
                .map(letter -> letter.turning(phase))
                .toList();
        return submit(new SinkMessage.Progress(replica.host().newId(), List.of(), turned));
    }

    /** The names of the sinks that have dead letters. */
    public List<String> withDeadLetters() {
        return defined().stream()
                .filter(entry -> sinkStates.letters().count(SinkStates.keyOf(entry)) > 0)
                .map(entry -> entry.definition().name())
                .toList();
    }

    Optional<CompositeEvent> eventOf(DeadLetter letter) {
        return sinkStates.letters().eventOf(letter);
    }

    /** The names of the sinks whose last call failed. */
    public List<String> failing() {
        return failingStates().stream().map(SinkState::name).toList();
    }

    List<SinkState> failingStates() {
        return definedStates()
                .filter(state -> state.failures() > 0 || state.failedRepeat() != null)
                .toList();
    }

    private Stream<SinkState> definedStates() {
        return defined().stream().flatMap(entry -> sinkStates.find(SinkStates.keyOf(entry)).stream());
    }

    /** The positions after which retention must keep everything, because some sink has yet to get it. */
    public List<HistoryPosition> needs() {
        // This is read first, because the baseline moves on only after a sink that starts from it has its state.
        HistoryPosition unannounced = isCurrent() ? baseline : HistoryPosition.START;
        return Stream.concat(Stream.of(unannounced), sinkStates.all().stream().map(SinkState::passed))
                .toList();
    }

    /**
     * Forgets the states of deleted sinks. A sink must be missing at two calls in a row, which gives a log that has
     * lost its definition time to get it back.
     */
    public synchronized void forgetDeleted() {
        Set<String> now = new TreeSet<>();
        for (SinkState state : sinkStates.all()) {
            if (isCurrent() && hasReached(state.source()) && !isDefined(state)) {
                now.add(SinkStates.keyOf(state));
            }
        }
        now.stream().filter(orphans::contains).forEach(sinkStates::remove);
        orphans = now;
    }

    /** Tells that the history has been replaced by a peer's, in which every sink has its starting position. */
    public void replaced() {
        baseline = history.end();
    }

    /** Whether both the definitions and the sinks' states have caught up with their streams. */
    boolean isCurrent() {
        return definitions.follower().isCaughtUp() && composites.isCaughtUp();
    }

    List<Registered> defined() {
        return definitions.list(Kind.SINK);
    }

    /** False while the stream has told of a change that this definition lacks, and that may widen its rules. */
    boolean isNewEnough(Registered entry) {
        return sinkStates
                .find(SinkStates.keyOf(entry))
                .map(SinkState::source)
                .filter(source -> source.version() <= entry.version()
                        || (hasReached(source)
                                && definitions
                                        .find(Kind.SINK, entry.definition().name())
                                        .equals(Optional.of(entry))))
                .isPresent();
    }

    /**
     * Publishes a starting position for each sink that lacks one, because its registration was interrupted or the
     * stream lost it.
     */
    synchronized void startUnannounced() {
        HistoryPosition end = history.end();
        long now = replica.host().elapsed();
        Map<String, Long> since = new TreeMap<>();
        for (Registered entry : defined()) {
            String key = SinkStates.keyOf(entry);
            if (sinkStates.find(key).isEmpty()) {
                long first = unannouncedSince.getOrDefault(key, now);
                boolean due = now - first >= START_PATIENCE_MILLIS;
                since.put(key, due ? now : first);
                if (due) {
                    startAtBaseline(entry);
                }
            }
        }
        unannouncedSince = since;
        if (since.isEmpty()) {
            baseline = end;
        }
    }

    /** Completes once the message has been applied here and is on the disk, since a request is about to be answered. */
    private CompletableFuture<Void> submit(SinkMessage message) {
        return composites.submit(message, delivery -> delivery).thenRun(flush);
    }

    private void startAtBaseline(Registered entry) {
        Heartbeat.Reader view = requireNonNull(
                replica.self().readers().get(definitions.follower().name()));
        // It is sent again until it has come back, so its confirm says nothing more.
        var unused = publisher.publish(Topic.COMPOSITES, defined(entry, view.epoch(), view.offset(), baseline));
    }

    private SinkMessage.Defined defined(Registered entry, long epoch, long offset, @Nullable HistoryPosition after) {
        return new SinkMessage.Defined(
                replica.host().newId(),
                entry.definition().name(),
                entry.incarnation(),
                new SinkState.Source(entry.version(), epoch, offset),
                after);
    }

    private boolean hasReached(SinkState.Source source) {
        return definitions.follower().hasPassed(source.epoch(), source.offset());
    }

    private boolean isDefined(SinkState state) {
        return definitions
                .find(Kind.SINK, state.name())
                .filter(entry -> entry.incarnation().equals(state.incarnation()))
                .isPresent();
    }
}
