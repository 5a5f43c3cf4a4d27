package io.meerkat.replication.following;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.bus.Bus;
import io.meerkat.bus.BusUnavailableException;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.MessageId;
import io.meerkat.bus.Topic;
import io.meerkat.messages.Message;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Heartbeat.State;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The host of one {@link MessageHandler} or {@link StateMachine}. It reads a topic in order, from a bookmark, for as long
 * as the process runs. This class is what services and requests use, and a {@link TopicReader} does the reading.
 * Thread-safe.
 */
public final class Follower {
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
    private final ReadBarrier barrier;
    private final Bus bus;
    private final FollowerProgress progress = new FollowerProgress();
    private final Submissions submissions;
    private final TopicReader reader;
    final @Nullable StateTransfer transfer;

    Follower(String name, Topic topic, MessageHandler handler, Followers.Context context) {
        this.name = name;
        this.topic = topic;
        this.bus = context.bus();
        this.barrier = context.barrier();
        this.submissions =
                new Submissions(topic, new Publisher(bus), context.replica().host());
        this.reader = new TopicReader(name, topic, handler, context, progress, submissions);
        this.transfer = reader.transfer;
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
        return reader.lease(leaseName);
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
        if (!awaitLatest(patience) || reader.stoppedBecause() != null) {
            throw notCaughtUp();
        }
    }

    /** As {@link #awaitCaughtUp}, for a request that must not go on without. Throws what a route answers with 503. */
    public void requireCaughtUp(Duration patience) {
        if (!awaitCaughtUp(patience) || reader.stoppedBecause() != null) {
            throw notCaughtUp();
        }
    }

    private BusUnavailableException notCaughtUp() {
        String reason = Optional.ofNullable(reader.stoppedBecause())
                .map(why -> "this replica has stopped reading the log: " + why)
                .or(bus::outage)
                .orElse("this replica has not caught up with the log yet");
        return new BusUnavailableException(reason + "; repeating the request is safe", null);
    }

    /** Shows the watcher each message from now on, once it is handled or passed over. The watcher must not wait. */
    public void watch(Consumer<Delivery> watcher) {
        reader.watch(watcher);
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
        reader.checkpointSoon();
    }

    /** Replaces the state with that of one of these peers, if one can give it. Otherwise the follower reads on. */
    public void syncFrom(Predicate<Heartbeat> peers, String because) {
        reader.syncFrom(peers, because);
    }

    /** Goes back to where {@link MessageHandler#resume} says, for a reader whose state in memory can no longer be trusted. */
    public void startOver() {
        reader.startOver();
    }

    /**
     * As {@link #startOver}, for a reader whose store has lost its last writes. Between two messages, {@code reload} brings
     * its memory back to what is stored, and from then on nothing is handled or saved from the old place.
     */
    public void rewind(Runnable reload) {
        reader.rewind(reload);
    }

    /** Whether its state lacks messages that were gone before it, or the peer that it was copied from, could read them. */
    public boolean hasMissedMessages() {
        return reader.hasMissedMessages();
    }

    public Status status() {
        return reader.status();
    }

    /** Whether it has caught up and nothing is wrong with it. */
    public boolean isFollowing() {
        return reader.isFollowing();
    }

    Optional<MessageId> lastRead(Topic wanted) {
        return progress.last().filter(last -> topic == wanted && isCaughtUp()).map(Delivery::id);
    }

    void start() {
        reader.start();
    }

    void stop() {
        reader.stop();
    }
}
