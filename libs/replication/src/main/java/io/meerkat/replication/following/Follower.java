package io.meerkat.replication.following;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Lineage;
import io.meerkat.bus.MessageId;
import io.meerkat.bus.Topic;
import io.meerkat.host.Worker;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Heartbeat.State;
import io.meerkat.replication.cluster.Replica;
import io.micrometer.core.instrument.Counter;
import java.io.DataInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The host of one {@link MessageHandler} or {@link StateMachine}. It reads a topic in order, from a bookmark, for as long
 * as the process runs. Thread-safe.
 *
 * <pre>
 * the bus's thread:        read a message, apply it, wake whoever waits for it, and checkpoint if that is due
 * the maintenance worker:  find the end of the topic, give and fetch snapshots, and claim leases
 * a request's thread:      {@link #submit} a message, or {@link #awaitLatest} before a read
 * </pre>
 *
 * <p>The follower of a state machine stops reading whenever a peer may have a better state: when it has none, before a
 * gap, and when a peer has seen more of the topic. It goes on from the peer's bookmark, or from its own if no peer can help.
 */
public final class Follower {
    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
    private static final long MAINTAIN_EVERY_MILLIS = 250;
    private static final long GAP_SHOWN_MILLIS = Duration.ofHours(1).toMillis();

    /** Going on past a gap can repeat what a peer has done, so a process that has just started gives one time to start too. */
    private static final long BOOT_MILLIS = 30_000;

    /** What health shows. Counts are since the process started. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Status(
            State state,
            @Nullable String reason,
            long gaps,
            @Nullable String lastGap,
            long syncs,
            long unreadable) {}

    private final String name;
    private final Topic topic;
    private final MessageHandler handler;
    private final ReadBarrier barrier;
    private final Replica replica;
    private final Bus bus;
    private final MessageDispatch dispatch;
    final @Nullable StateTransfer transfer;
    private final @Nullable PeerSync sync;
    private final Worker maintenance;
    private final Counter gaps;
    private final Counter syncs;
    private final FollowerProgress progress = new FollowerProgress();
    private final EndMarker endMarker;
    private final Submissions submissions;
    private final List<Lease> leases = new CopyOnWriteArrayList<>();

    /** Held for every call of the handler. */
    private final ReentrantLock handlerLock = new ReentrantLock();

    private final List<Consumer<Delivery>> watchers = new CopyOnWriteArrayList<>();

    private volatile Bus.@Nullable Subscription subscription;
    private volatile SnapshotFetch.@Nullable SyncRequest syncRequest;

    private volatile @Nullable String stoppedBecause;
    private volatile @Nullable String lastGap;
    private volatile long lastGapAt;
    private volatile boolean startingOver;
    private volatile boolean rewound;
    private volatile boolean beforeGap;

    /** The listener whose deliveries count. Guarded by {@link #handlerLock}. */
    private Bus.@Nullable Listener current;

    Follower(String name, Topic topic, MessageHandler handler, Followers.Context context) {
        this.name = name;
        this.topic = topic;
        this.handler = handler;
        this.replica = context.replica();
        this.bus = context.bus();
        this.barrier = context.barrier();
        this.endMarker = new EndMarker(topic, bus, replica.host());
        this.submissions = new Submissions(topic, new Publisher(bus), replica.host());
        this.dispatch = new MessageDispatch(name, handler, context);
        this.maintenance = replica.host().worker("follow-" + name, this::maintain);
        this.gaps = dispatch.counter("gaps", "Breaks in its stream that the reader has gone past");
        this.syncs = dispatch.counter("syncs", "Times that the reader has copied a peer's state");
        this.transfer = handler instanceof StateMachine machine
                ? new StateTransfer(name, machine, dispatch, handlerLock, this::isFollowing)
                : null;
        this.sync = transfer == null || replica.isAlone()
                ? null
                : new PeerSync(transfer, replica, bus, context.scratch(), this::install);
        replica.contribute(draft -> {
            Status status = status();
            draft.readers().put(name, progress.describe(topic, status.state()));
            Stream.of(
                            status.reason(),
                            replica.host().elapsed() - lastGapAt < GAP_SHOWN_MILLIS ? status.lastGap() : null)
                    .filter(Objects::nonNull)
                    .forEach(problem -> draft.problems().add(name + ": " + problem));
        });
    }

    public String name() {
        return name;
    }

    /** Where it stands, as its heartbeat would say. Never waits. */
    public Heartbeat.Reader describe() {
        return progress.describe(topic, status().state());
    }

    /** A lease whose claims go through this follower's topic. Only a replica whose follower has caught up can hold it. */
    public Lease lease(String leaseName) {
        var lease = new Lease(leaseName, topic, replica, bus);
        leases.add(lease);
        return lease;
    }

    /**
     * Publishes a message to the topic, and completes once this follower has applied it. Every replica applies it at the
     * same place, so a request can be answered at any of them. It fails as {@link Publisher#publish} does, and also if a
     * gap or a SYNC carries the follower past the message.
     *
     * @param outcome runs right after the handler has applied the message and before it is given the next, to read what
     *     the message did
     */
    public <R> CompletableFuture<R> submit(Message message, Function<Delivery, R> outcome) {
        return submissions.publish(message, outcome);
    }

    /** Waits for a result of {@link #submit}. If it fails or the time runs out, this throws what a route answers with 503. */
    public static <R> R await(CompletableFuture<R> submitted, Duration patience) {
        try {
            return Publisher.confirm(submitted.orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS));
        } catch (CompletionException timeout) {
            throw Submissions.notReached();
        }
    }

    /**
     * Waits until the follower has applied everything that any replica had published or read when this was called, and says
     * whether it has. So a client reads its own writes, wherever it sent them. Nothing is written to the topic.
     */
    public boolean awaitLatest(Duration patience) {
        try {
            if (bus.outage().isPresent()) {
                return false;
            }
            Set<MessageId> newest = barrier.newest(topic);
            return progress.await(() -> isCaughtUp() && newest.stream().allMatch(progress::hasPassed), patience);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** As {@link #awaitLatest}, for a request that must not go on without. Throws what a route answers with 503. */
    public void requireLatest(Duration patience) {
        if (!awaitLatest(patience) || stoppedBecause != null) {
            throw notCaughtUp();
        }
    }

    /** As {@link #awaitCaughtUp}, for a request that must not go on without. Throws what a route answers with 503. */
    public void requireCaughtUp(Duration patience) {
        if (!awaitCaughtUp(patience) || stoppedBecause != null) {
            throw notCaughtUp();
        }
    }

    private BusUnavailableException notCaughtUp() {
        String reason = Optional.ofNullable(stoppedBecause)
                .map(why -> "this replica has stopped reading the log: " + why)
                .or(bus::outage)
                .orElse("this replica has not caught up with the log yet");
        return new BusUnavailableException(reason + "; repeating the request is safe", null);
    }

    /** Shows the watcher each message from now on, once it is handled or passed over. The watcher must not wait. */
    public void watch(Consumer<Delivery> watcher) {
        watchers.add(watcher);
    }

    /** Whether it has handled all that was published before it started, and before its last SYNC or gap. */
    public boolean isCaughtUp() {
        return progress.isCaughtUp();
    }

    /** Waits for {@link #isCaughtUp}, and says whether it came. */
    public boolean awaitCaughtUp(Duration patience) {
        return progress.await(progress::isCaughtUp, patience);
    }

    /** Whether the message at that place in the topic has been handled or passed over. */
    public boolean hasPassed(long epoch, long offset) {
        return progress.hasPassed(epoch, offset);
    }

    /** Waits for {@link #hasPassed}, and says whether it came. */
    public boolean awaitPosition(long epoch, long offset, Duration patience) {
        return progress.await(() -> hasPassed(epoch, offset), patience);
    }

    /** Has the next checkpoint come within seconds. */
    public void checkpointSoon() {
        dispatch.checkpointSoon();
    }

    /** Replaces the state with that of one of these peers, if one can give it. Otherwise the follower reads on. */
    public void syncFrom(Predicate<Heartbeat> peers, String because) {
        if (sync != null && syncRequest == null && !sync.failedLately()) {
            seek(new SnapshotFetch.SyncRequest(because, (peer, lineage) -> peers.test(peer)));
        }
    }

    /** Goes back to where {@link MessageHandler#resume} says, for a reader whose state in memory can no longer be trusted. */
    public void startOver() {
        startingOver = true;
        maintenance.wake();
    }

    /**
     * As {@link #startOver}, for a reader whose store has lost its last writes. Between two messages, {@code reload} brings
     * its memory back to what is stored, and from then on nothing is handled or saved from the old place.
     */
    public void rewind(Runnable reload) {
        withHandlerLock(() -> {
            current = null;
            fallBehind();
            reload.run();
            dispatch.moveTo(handler.resume(), true);
            rewound = true;
        });
    }

    /** Whether its state lacks messages that were gone before it, or the peer that it was copied from, could read them. */
    public boolean hasMissedMessages() {
        Lineage lineage = lineage();
        return lineage != null && lineage.shortfall() > 0;
    }

    public Status status() {
        SnapshotFetch.SyncRequest wanted = syncRequest;
        String reason = stoppedBecause;
        State state = State.STOPPED;
        if (reason == null && wanted != null) {
            state = State.SYNCING;
            reason = "it is looking to a peer for its state, because " + wanted.reason();
        } else if (reason == null) {
            reason = dispatch.failure();
            state = reason != null
                    ? State.FAILING
                    : isCaughtUp() && handler.isReady() ? State.FOLLOWING : State.CATCHING_UP;
        }
        reason = reason == null && sync != null ? sync.failure() : reason;
        return new Status(state, reason, (long) gaps.count(), lastGap, (long) syncs.count(), dispatch.unreadable());
    }

    /** Whether it has caught up and nothing is wrong with it. */
    public boolean isFollowing() {
        return status().state() == State.FOLLOWING;
    }

    Optional<MessageId> lastRead(Topic wanted) {
        return progress.last().filter(last -> topic == wanted && isCaughtUp()).map(Delivery::id);
    }

    private @Nullable Lineage lineage() {
        return progress.last().map(Delivery::lineage).orElse(null);
    }

    void start() {
        Bookmark start = transfer != null && transfer.isFilled() ? dispatch.bookmark() : handler.resume();
        dispatch.moveTo(start, true);
        if (sync != null) {
            sync.start(maintenance);
        }
        if (sync != null && start.equals(Bookmark.START)) {
            seek(new SnapshotFetch.SyncRequest("it has no state of its own", (peer, lineage) -> true));
        } else {
            subscribe(false);
        }
        maintenance.start();
    }

    void stop() {
        progress.end();
        submissions.end();
        leases.forEach(lease -> lease.following(false));
        maintenance.close();
        unsubscribe();
        withHandlerLock(() -> {
            stoppedBecause = "the service is stopping";
            dispatch.checkpoint();
        });
        if (sync != null) {
            sync.stop();
        }
    }

    /** With {@code resigned}, no peer could help, so a gap at the very start is taken as it is. */
    private void subscribe(boolean resigned) {
        var listener = new Bus.Listener() {
            private boolean beyondHelp = resigned;

            @Override
            public void onDelivery(Delivery delivery) {
                ifCurrent(this, () -> accept(delivery));
                beyondHelp = false;
            }

            @Override
            public void onGap(Gap gap) {
                ifCurrent(this, () -> meet(gap, beyondHelp));
            }
        };
        withHandlerLock(() -> {
            current = listener;
            syncRequest = null;
            subscription = bus.subscribe(topic, dispatch.bookmark(), listener);
        });
    }

    private void unsubscribe() {
        Bus.Subscription running = subscription;
        subscription = null;
        if (running != null) {
            running.close();
        }
    }

    private void withHandlerLock(Runnable step) {
        handlerLock.lock();
        try {
            step.run();
        } finally {
            handlerLock.unlock();
        }
    }

    private void ifCurrent(Bus.Listener listener, Runnable step) {
        withHandlerLock(() -> {
            if (listener.equals(current) && syncRequest == null && stoppedBecause == null) {
                dispatch.attempt(step);
                dispatch.checkpointIfDue();
            }
        });
    }

    private void accept(Delivery delivery) {

        Optional<Message> message;
        try {
            message = dispatch.handle(delivery);
        } catch (Wire.NewerFormatException e) {
            LOG.error("{} has stopped at offset {}: {}", name, delivery.offset(), e.getMessage());
            halt(e);
            return;
        }
        if (message.orElse(null) instanceof Message.Claim claim) {
            leases.forEach(lease -> lease.read(claim));
        }
        OptionalLong markedAt = message.orElse(null) instanceof Message.Marker marker && !isCaughtUp()
                ? endMarker.sentAt(marker)
                : OptionalLong.empty();
        if (markedAt.isPresent()) {
            handler.onCaughtUp(delivery);
        }
        dispatch.passed(delivery);
        progress.passed(delivery);
        if (message.isPresent()) {
            submissions.applied(delivery);
        }
        watchers.forEach(watcher -> watcher.accept(delivery));
        if (transfer != null && message.isPresent() && transfer.met(message.get())) {
            maintenance.wake();
        }
        if (markedAt.isPresent() && syncRequest == null) {
            submissions.abandonBefore(markedAt.getAsLong());
            progress.caughtUp(true);
            leases.forEach(lease -> lease.following(true));
            maintenance.wake();
            replica.announce();
        }
    }

    private void meet(Gap gap, boolean beyondHelp) {
        if (gap.kind() == Gap.Kind.MISSED && !handler.needsEveryMessage()) {
            return;
        }
        if (gap.kind() == Gap.Kind.MISSED && sync != null && !beyondHelp) {
            beforeGap = true;
            seek(new SnapshotFetch.SyncRequest(
                    gap.reason(), (peer, lineage) -> lineage.isMoreCompleteThan(gap.lineage())));
            return;
        }
        handler.onGap(gap);
        // A replay from before the gap would meet another stream than the one that was read.
        dispatch.checkpointSoon();
        lastGapAt = replica.host().elapsed();
        lastGap = gap.reason();
        gaps.increment();
        fallBehind();
    }

    private void seek(SnapshotFetch.SyncRequest wanted) {
        syncRequest = wanted;
        fallBehind();
    }

    private void fallBehind() {
        progress.caughtUp(false);
        endMarker.forget();
        for (Lease lease : leases) {
            lease.following(false);
            lease.forget();
        }
        maintenance.wake();
    }

    /** What must happen even when no message comes. */
    private long maintain() {
        if (stoppedBecause != null) {
            unsubscribe();
        } else if (startingOver) {
            unsubscribe();
            withHandlerLock(() -> dispatch.moveTo(handler.resume(), true));
            startingOver = false;
            fallBehind();
            subscribe(false);
        } else if (rewound && syncRequest == null) {
            rewound = false;
            unsubscribe();
            subscribe(false);
        } else if (sync != null && transfer != null) {
            doSync(sync, transfer);
        }
        if (stoppedBecause == null && syncRequest == null) {
            if (!isCaughtUp()) {
                endMarker.sendIfDue();
            }
            if (handlerLock.tryLock()) {
                try {
                    dispatch.checkpointIfDue();
                } finally {
                    handlerLock.unlock();
                }
            }
        }
        long pause = MAINTAIN_EVERY_MILLIS;
        for (Lease lease : leases) {
            lease.following(isFollowing());
            pause = Math.min(pause, lease.step());
        }
        return pause;
    }

    private void doSync(PeerSync sync, StateTransfer state) {
        sync.serve();
        Lineage own = lineage();
        if (syncRequest == null && isCaughtUp() && own != null && !sync.failedLately() && sync.isOutdone(own)) {
            seek(new SnapshotFetch.SyncRequest(
                    "a peer has seen more of the stream", (peer, theirs) -> theirs.isMoreCompleteThan(own)));
        }
        SnapshotFetch.SyncRequest wanted = syncRequest;
        if (wanted != null) {
            unsubscribe();
            SnapshotFetch.Result result = state.isFallingBack() ? SnapshotFetch.Result.NO_SOURCE : sync.pursue(wanted);
            boolean peerMayBoot =
                    beforeGap && sync.failure() == null && replica.host().elapsed() < BOOT_MILLIS;
            if (result == SnapshotFetch.Result.INSTALLED
                    || (result == SnapshotFetch.Result.NO_SOURCE && !peerMayBoot && fallBack(state))) {
                boolean resigned = beforeGap && result == SnapshotFetch.Result.NO_SOURCE;
                beforeGap = false;
                fallBehind();
                subscribe(resigned);
            }
        }
    }

    private void install(DataInputStream in) throws IOException {
        Objects.requireNonNull(transfer).install(in);
        lastGap = null;
        syncs.increment();
    }

    /** Says whether the follower may go on. */
    private boolean fallBack(StateTransfer state) {
        try {
            return state.fallBack();
        } catch (IOException e) {
            LOG.error("{} has stopped: {}", name, e.getMessage());
            halt(e);
            return false;
        }
    }

    /** Stops reading for good, and lets go of every request that waits for the follower. */
    private void halt(Exception cause) {
        stoppedBecause = String.valueOf(cause.getMessage());
        progress.end();
        submissions.end();
    }
}
