package io.meerkat.replication.following;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Lineage;
import io.meerkat.host.Worker;
import io.meerkat.messages.Message;
import io.meerkat.messages.Wire;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Heartbeat.State;
import io.meerkat.replication.cluster.Replica;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one topic in order, from a bookmark, for as long as the process runs. Its handlers, its checkpoint and its other
 * callbacks never run at the same time, and each sees what the earlier ones did. Thread-safe.
 *
 * <p>One that shares its state stops reading whenever a peer may have a better one: when it has none, before a gap, and
 * when a peer has seen more of the topic. It goes on from the peer's bookmark, or from its own if nobody can help.
 */
public final class Follower {
    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
    private static final long CHORES_EVERY_MILLIS = 250;
    private static final long GAP_SHOWN_MILLIS = Duration.ofHours(1).toMillis();

    /** Going on past a gap can repeat what a peer has done, so a process that has just started gives one time to start too. */
    private static final long BOOT_MILLIS = 30_000;

    private static final long MARK_AGAIN_MILLIS = 10_000;

    /** What health shows. Counts are since the process started. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Status(
            State state,
            @Nullable String reason,
            long gaps,
            @Nullable String lastGap,
            long syncs,
            long unreadable) {}

    /** The marker that shows the end of the topic as it was when the follower began to catch up. */
    private record Marking(Message.Marker marker, CompletableFuture<Void> stored, long at) {}

    private final FollowerBuilder plan;
    private final Replica replica;
    private final Bus bus;
    private final MessageDispatch handling;
    final @Nullable StateTransfer handover;
    private final @Nullable PeerSync sync;
    private final Worker chores;
    private final Counter gaps;
    private final Counter syncs;
    private final FollowerProgress progress = new FollowerProgress();
    private final ReentrantLock turn = new ReentrantLock();
    private final List<Consumer<Delivery>> watchers = new CopyOnWriteArrayList<>();

    private volatile Bus.@Nullable Subscription subscription;
    private volatile SnapshotFetch.@Nullable Wish wish;
    private volatile @Nullable Marking marking;
    private volatile @Nullable String stoppedBecause;
    private volatile @Nullable String lastGap;
    private volatile long lastGapAt;
    private volatile boolean startingOver;
    private volatile boolean rewound;
    private volatile boolean beforeGap;

    /** The listener whose deliveries count. Guarded by turn. */
    private Bus.@Nullable Listener current;

    Follower(FollowerBuilder plan, Replica replica, Bus bus, Path scratch, MeterRegistry meters) {
        this.plan = plan;
        this.replica = replica;
        this.bus = bus;
        this.handling = new MessageDispatch(plan, replica.host(), meters);
        this.chores = replica.host().worker("follow-" + plan.name, this::doChores);
        this.gaps = handling.counter("gaps", "Breaks in its stream that the reader has gone past");
        this.syncs = handling.counter("syncs", "Times that the reader has copied a peer's state");
        this.handover = plan.state == null
                ? null
                : new StateTransfer(plan, plan.state, handling, turn, () -> status().state() == State.FOLLOWING);
        this.sync = handover == null || replica.isAlone()
                ? null
                : new PeerSync(handover, replica, bus, scratch, this::install);
        replica.contribute(draft -> {
            Status status = status();
            draft.readers().put(plan.name, progress.describe(plan.topic, status.state()));
            Stream.of(
                            status.reason(),
                            replica.host().elapsed() - lastGapAt < GAP_SHOWN_MILLIS ? status.lastGap() : null)
                    .filter(Objects::nonNull)
                    .forEach(problem -> draft.problems().add(plan.name + ": " + problem));
        });
    }

    public String name() {
        return plan.name;
    }

    /** Where it stands, as its heartbeat would say. Never waits. */
    public Heartbeat.Reader describe() {
        return progress.describe(plan.topic, status().state());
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
        handling.checkpointSoon();
    }

    /** Replaces the state with that of one of these peers, if one can give it. Otherwise the follower reads on. */
    public void syncFrom(Predicate<Heartbeat> peers, String because) {
        if (sync != null && wish == null && !sync.failedLately()) {
            seek(new SnapshotFetch.Wish(because, (peer, lineage) -> peers.test(peer)));
        }
    }

    /** Goes back to where {@link FollowerBuilder#from} says, for a reader whose state in memory can no longer be trusted. */
    public void startOver() {
        startingOver = true;
        chores.wake();
    }

    /**
     * As {@link #startOver}, for a reader whose store has lost its last writes. Between two messages, {@code reload} brings
     * its memory back to what is stored, and from then on nothing is handled or saved from the old place.
     */
    public void rewind(Runnable reload) {
        inTurn(() -> {
            current = null;
            fallBehind();
            reload.run();
            handling.standAt(plan.start.get(), true);
            rewound = true;
        });
    }

    /** Whether its state lacks messages that were gone before it, or the peer that it was copied from, could read them. */
    public boolean hasMissedMessages() {
        Lineage lineage = progress.lineage();
        return lineage != null && lineage.shortfall() > 0;
    }

    public Status status() {
        SnapshotFetch.Wish wanted = wish;
        String reason = stoppedBecause;
        State state = State.STOPPED;
        if (reason == null && wanted != null) {
            state = State.SYNCING;
            reason = "it is looking to a peer for its state, because " + wanted.reason();
        } else if (reason == null) {
            reason = handling.failure();
            state = reason != null
                    ? State.FAILING
                    : isCaughtUp() && plan.ready.getAsBoolean() ? State.FOLLOWING : State.CATCHING_UP;
        }
        reason = reason == null && sync != null ? sync.failure() : reason;
        return new Status(state, reason, (long) gaps.count(), lastGap, (long) syncs.count(), handling.unreadable());
    }

    void start() {
        Bookmark start = handover != null && handover.isFilled() ? handling.bookmark() : plan.start.get();
        handling.standAt(start, true);
        if (sync != null) {
            sync.start(chores);
        }
        if (sync != null && start.equals(Bookmark.START)) {
            seek(new SnapshotFetch.Wish("it has no state of its own", (peer, lineage) -> true));
        } else {
            subscribe(false);
        }
        chores.start();
    }

    void stop() {
        progress.end();
        plan.leases.forEach(lease -> lease.following(false));
        chores.close();
        unsubscribe();
        inTurn(() -> {
            stoppedBecause = "the service is stopping";
            handling.checkpoint();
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
        inTurn(() -> {
            current = listener;
            wish = null;
            subscription = bus.subscribe(plan.topic, handling.bookmark(), listener);
        });
    }

    private void unsubscribe() {
        Bus.Subscription running = subscription;
        subscription = null;
        if (running != null) {
            running.close();
        }
    }

    private void inTurn(Runnable step) {
        turn.lock();
        try {
            step.run();
        } finally {
            turn.unlock();
        }
    }

    private void ifCurrent(Bus.Listener listener, Runnable step) {
        inTurn(() -> {
            if (listener.equals(current) && wish == null && stoppedBecause == null) {
                handling.attempt(step);
                handling.checkpointIfDue();
            }
        });
    }

    private void accept(Delivery delivery) {

        Optional<Message> message;
        try {
            message = handling.handle(delivery);
        } catch (Wire.NewerFormatException e) {
            LOG.error("{} has stopped at offset {}: {}", plan.name, delivery.offset(), e.getMessage());
            stoppedBecause = String.valueOf(e.getMessage());
            progress.end();
            return;
        }
        Marking awaited = marking;
        boolean caughtUp = awaited != null && message.equals(Optional.of(awaited.marker())) && !isCaughtUp();
        if (caughtUp) {
            plan.onCaughtUp.run();
        }
        handling.passed(delivery);
        progress.passed(delivery);
        watchers.forEach(watcher -> watcher.accept(delivery));
        if (handover != null && message.isPresent() && handover.met(message.get())) {
            chores.wake();
        }
        if (caughtUp && wish == null) {
            progress.caughtUp(true);
            plan.leases.forEach(lease -> lease.following(true));
            chores.wake();
            replica.announce();
        }
    }

    private void meet(Gap gap, boolean beyondHelp) {
        if (gap.kind() == Gap.Kind.MISSED && !plan.needsEverything) {
            return;
        }
        if (gap.kind() == Gap.Kind.MISSED && sync != null && !beyondHelp) {
            beforeGap = true;
            seek(new SnapshotFetch.Wish(gap.reason(), (peer, lineage) -> lineage.isMoreCompleteThan(gap.lineage())));
            return;
        }
        plan.onGap.accept(gap);
        // A replay from before the gap would meet another stream than the one that was read.
        handling.checkpointSoon();
        lastGapAt = replica.host().elapsed();
        lastGap = gap.reason();
        gaps.increment();
        fallBehind();
    }

    private void seek(SnapshotFetch.Wish wanted) {
        wish = wanted;
        fallBehind();
    }

    private void fallBehind() {
        progress.caughtUp(false);
        marking = null;
        for (Lease lease : plan.leases) {
            lease.following(false);
            lease.forget();
        }
        chores.wake();
    }

    /** What must happen even when no message comes. */
    private long doChores() {
        if (stoppedBecause != null) {
            unsubscribe();
        } else if (startingOver) {
            unsubscribe();
            inTurn(() -> handling.standAt(plan.start.get(), true));
            startingOver = false;
            fallBehind();
            subscribe(false);
        } else if (rewound && wish == null) {
            rewound = false;
            unsubscribe();
            subscribe(false);
        } else if (sync != null && handover != null) {
            doSync(sync, handover);
        }
        if (stoppedBecause == null && wish == null) {
            markEnd();
            if (turn.tryLock()) {
                try {
                    handling.checkpointIfDue();
                } finally {
                    turn.unlock();
                }
            }
        }
        long pause = CHORES_EVERY_MILLIS;
        for (Lease lease : plan.leases) {
            lease.following(status().state() == State.FOLLOWING);
            pause = Math.min(pause, lease.step());
        }
        return pause;
    }

    private void doSync(PeerSync sync, StateTransfer state) {
        sync.serve();
        Lineage own = progress.lineage();
        if (wish == null && isCaughtUp() && own != null && !sync.failedLately() && sync.isOutdone(own)) {
            seek(new SnapshotFetch.Wish(
                    "a peer has seen more of the stream", (peer, theirs) -> theirs.isMoreCompleteThan(own)));
        }
        SnapshotFetch.Wish wanted = wish;
        if (wanted != null) {
            unsubscribe();
            SnapshotFetch.Result result = state.isFallingBack() ? SnapshotFetch.Result.NO_DONOR : sync.pursue(wanted);
            boolean peerMayBoot =
                    beforeGap && sync.failure() == null && replica.host().elapsed() < BOOT_MILLIS;
            if (result == SnapshotFetch.Result.INSTALLED
                    || (result == SnapshotFetch.Result.NO_DONOR && !peerMayBoot && fallBack(state))) {
                boolean resigned = beforeGap && result == SnapshotFetch.Result.NO_DONOR;
                beforeGap = false;
                fallBehind();
                subscribe(resigned);
            }
        }
    }

    private void markEnd() {
        Marking last = marking;
        long now = replica.host().elapsed();
        // A marker that was stored can still be lost with its stream, so it is repeated until it is met.
        boolean due = last == null || last.stored().isCompletedExceptionally() || now - last.at() > MARK_AGAIN_MILLIS;
        if (due && !isCaughtUp()) {
            var marker = last != null
                    ? last.marker()
                    : new Message.Marker(replica.host().newId());
            // Known before it is sent, as it may come back at once.
            marking = new Marking(marker, new CompletableFuture<>(), now);
            marking = new Marking(marker, bus.publish(plan.topic, Wire.encode(marker)), now);
        }
    }

    private void install(DataInputStream in) throws IOException {
        Objects.requireNonNull(handover).install(in);
        lastGap = null;
        syncs.increment();
    }

    /** Says whether the follower may go on. */
    private boolean fallBack(StateTransfer state) {
        try {
            return state.fallBack();
        } catch (IOException e) {
            LOG.error("{} has stopped: {}", plan.name, e.getMessage());
            stoppedBecause = String.valueOf(e.getMessage());
            progress.end();
            return false;
        }
    }
}
