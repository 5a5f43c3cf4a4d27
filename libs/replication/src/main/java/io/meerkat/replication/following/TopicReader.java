package io.meerkat.replication.following;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Lineage;
import io.meerkat.bus.Topic;
import io.meerkat.host.Worker;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Heartbeat.State;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Follower.Status;
import io.micrometer.core.instrument.Counter;
import java.io.DataInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a topic for one {@link Follower}, and gives each message to its handler. Thread-safe.
 *
 * <pre>
 * the bus's thread:        read a message, apply it, wake whoever waits for it, and checkpoint if that is due
 * the maintenance worker:  find the end of the topic, give and fetch snapshots, and claim leases
 * </pre>
 *
 * <p>That of a state machine stops reading while its {@link StateSeeker} looks to a peer for a better state.
 */
final class TopicReader {

    private static final Logger LOG = LoggerFactory.getLogger(TopicReader.class);
    private static final long MAINTAIN_EVERY_MILLIS = 250;
    private static final long GAP_SHOWN_MILLIS = Duration.ofHours(1).toMillis();

    private final String name;
    private final Topic topic;
    private final MessageHandler handler;
    private final Replica replica;
    private final Bus bus;
    private final MessageDispatch dispatch;
    final @Nullable StateTransfer transfer;
    private final @Nullable StateSeeker seeker;
    private final Worker maintenance;
    private final Counter gaps;
    private final Counter syncs;
    private final FollowerProgress progress;
    private final EndMarker endMarker;
    private final Submissions submissions;
    private final List<Lease> leases = new CopyOnWriteArrayList<>();

    /** Held for every call of the handler. */
    private final ReentrantLock handlerLock = new ReentrantLock();

    private final List<Consumer<Delivery>> watchers = new CopyOnWriteArrayList<>();

    private volatile Bus.@Nullable Subscription subscription;

    private volatile @Nullable String stoppedBecause;
    private volatile @Nullable String lastGap;
    private volatile long lastGapAt;
    private volatile boolean startingOver;
    private volatile boolean rewound;

    /** The listener whose deliveries count. Guarded by {@link #handlerLock}. */
    private Bus.@Nullable Listener current;

    TopicReader(
            String name,
            Topic topic,
            MessageHandler handler,
            Followers.Context context,
            FollowerProgress progress,
            Submissions submissions) {
        this.name = name;
        this.topic = topic;
        this.handler = handler;
        this.replica = context.replica();
        this.bus = context.bus();
        this.progress = progress;
        this.endMarker = new EndMarker(topic, bus, replica.host());
        this.submissions = submissions;
        this.dispatch = new MessageDispatch(name, handler, context);
        this.maintenance = replica.host().worker("follow-" + name, this::maintain);
        this.gaps = dispatch.counter("gaps", "Breaks in its stream that the reader has gone past");
        this.syncs = dispatch.counter("syncs", "Times that the reader has copied a peer's state");
        this.transfer = handler instanceof StateMachine machine
                ? new StateTransfer(name, machine, dispatch, handlerLock, this::isFollowing)
                : null;
        this.seeker = transfer == null || replica.isAlone()
                ? null
                : new StateSeeker(
                        new PeerSync(transfer, replica, bus, context.scratch(), this::install),
                        transfer,
                        replica.host(),
                        this::fallBehind);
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

    Lease lease(String leaseName) {
        var lease = new Lease(leaseName, topic, replica, bus);
        leases.add(lease);
        return lease;
    }

    void watch(Consumer<Delivery> watcher) {
        watchers.add(watcher);
    }

    void checkpointSoon() {
        dispatch.checkpointSoon();
    }

    void syncFrom(Predicate<Heartbeat> peers, String because) {
        if (seeker != null) {
            seeker.seekFrom(peers, because);
        }
    }

    void startOver() {
        startingOver = true;
        maintenance.wake();
    }

    void rewind(Runnable reload) {
        withHandlerLock(() -> {
            current = null;
            fallBehind();
            reload.run();
            dispatch.moveTo(handler.resume(), true);
            rewound = true;
        });
    }

    boolean hasMissedMessages() {
        Lineage lineage = lineage();
        return lineage != null && lineage.shortfall() > 0;
    }

    Status status() {
        String sought = seeker == null ? null : seeker.reason();
        String reason = stoppedBecause;
        State state = State.STOPPED;
        if (reason == null && sought != null) {
            state = State.SYNCING;
            reason = "it is looking to a peer for its state, because " + sought;
        } else if (reason == null) {
            reason = dispatch.failure();
            state = reason != null
                    ? State.FAILING
                    : progress.isCaughtUp() && handler.isReady() ? State.FOLLOWING : State.CATCHING_UP;
        }
        reason = reason == null && seeker != null ? seeker.failure() : reason;
        return new Status(state, reason, (long) gaps.count(), lastGap, (long) syncs.count(), dispatch.unreadable());
    }

    boolean isFollowing() {
        return status().state() == State.FOLLOWING;
    }

    /** Why it has stopped reading for good, or null if it has not. */
    @Nullable
    String stoppedBecause() {
        return stoppedBecause;
    }

    private @Nullable Lineage lineage() {
        return progress.last().map(Delivery::lineage).orElse(null);
    }

    void start() {
        Bookmark start = transfer != null && transfer.isFilled() ? dispatch.bookmark() : handler.resume();
        dispatch.moveTo(start, true);
        if (seeker != null) {
            seeker.start(maintenance);
        }
        if (seeker != null && start.equals(Bookmark.START)) {
            seeker.seekFirstState();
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
        if (seeker != null) {
            seeker.stop();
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
            if (seeker != null) {
                seeker.end();
            }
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
            if (listener.equals(current) && !isSeeking() && stoppedBecause == null) {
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
        OptionalLong markedAt = message.orElse(null) instanceof Message.Marker marker && !progress.isCaughtUp()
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
        if (markedAt.isPresent() && !isSeeking()) {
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
        if (gap.kind() == Gap.Kind.MISSED && seeker != null && !beyondHelp) {
            seeker.seekBefore(gap);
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

    private boolean isSeeking() {
        return seeker != null && seeker.reason() != null;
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
        } else if (rewound && !isSeeking()) {
            rewound = false;
            unsubscribe();
            subscribe(false);
        } else if (seeker != null) {
            doSync(seeker);
        }
        if (stoppedBecause == null && !isSeeking()) {
            if (!progress.isCaughtUp()) {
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

    private void doSync(StateSeeker search) {
        search.serve();
        Lineage own = lineage();
        if (progress.isCaughtUp() && own != null) {
            search.compareWithPeers(own);
        }
        if (!isSeeking()) {
            return;
        }
        unsubscribe();
        try {
            StateSeeker.Next next = search.pursue();
            if (next != StateSeeker.Next.WAIT) {
                fallBehind();
                subscribe(next == StateSeeker.Next.CROSS_GAP);
            }
        } catch (IOException e) {
            LOG.error("{} has stopped: {}", name, e.getMessage());
            halt(e);
        }
    }

    private void install(DataInputStream in) throws IOException {
        Objects.requireNonNull(transfer).install(in);
        lastGap = null;
        syncs.increment();
    }

    /** Stops reading for good, and lets go of every request that waits for the follower. */
    private void halt(Exception cause) {
        stoppedBecause = String.valueOf(cause.getMessage());
        progress.end();
        submissions.end();
    }
}
