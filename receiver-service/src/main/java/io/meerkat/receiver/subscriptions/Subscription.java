package io.meerkat.receiver.subscriptions;

import io.meerkat.connectors.core.Feed;
import io.meerkat.connectors.core.IncomingMessage;
import io.meerkat.connectors.core.Ownership;
import io.meerkat.formats.Limits;
import io.meerkat.formats.input.InputDecoder;
import io.meerkat.host.Host;
import io.meerkat.host.Worker;
import io.meerkat.messages.BatchOrigin;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.SubscriptionDefinition;
import io.meerkat.receiver.appending.Submission;
import io.meerkat.receiver.arrivals.Arrivals;
import io.meerkat.receiver.rejections.RejectingInputs;
import io.meerkat.receiver.rejections.Rejection;
import io.meerkat.receiver.rejections.Rejections;
import io.meerkat.replication.definitions.DefinitionVersion;
import io.meerkat.replication.following.Publisher;
import io.meerkat.web.ApiException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/**
 * Carries one input's messages from its feed to the log, on a worker of its own. Only one batch is being stored at a
 * time, which keeps the order and holds the server back; what arrives meanwhile goes into the next batch. It ends when
 * the input's source is changed.
 */
final class Subscription {
    private static final long CHECK_MILLIS = 250;

    /** The lease moves away from a receiver that is silent for this long. */
    private static final long FROZEN_MILLIS = 2_000;

    /** What all subscriptions share. {@code inputs} gives the definition in force, and {@code versions} all that are kept. */
    record Context(
            Feeds feeds,
            Function<String, Optional<Registered>> inputs,
            Function<String, List<DefinitionVersion>> versions,
            Function<Submission, CompletableFuture<Void>> append,
            Limits limits,
            Rejections rejections,
            RejectingInputs rejecting,
            Arrivals arrivals) {}

    final SubscriptionStats stats;

    private final Registered opened;
    private final String name;
    private final SubscriptionDefinition source;
    private final Context context;
    private final Supplier<Ownership> ownership;
    private final Runnable onChange;
    private final Host host;
    private final Worker worker;
    private final Feed feed;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    /** Holds the marks of the last unreadable messages, so that a redelivery is not set aside again. */
    private final Set<Long> setAside = new LinkedHashSet<>();

    private volatile boolean leaving;
    private @Nullable MessageBatch batch;
    private volatile @Nullable CompletableFuture<Void> stored;
    private @Nullable String storeProblem;
    private long retryAt;
    private long awakeAt;

    /** {@code onChange} is run when it connects, loses its connection or ends. */
    Subscription(Registered input, Context context, Supplier<Ownership> ownership, Runnable onChange) {
        this.opened = input;
        this.name = input.definition().name();
        this.source = Objects.requireNonNull(sourceOf(input));
        this.context = context;
        this.ownership = ownership;
        this.onChange = onChange;
        this.host = context.feeds().host();
        this.awakeAt = host.elapsed();
        this.stats = new SubscriptionStats(name, host);
        this.worker = host.worker("input-" + name, this::step);
        this.feed = context.feeds().of(input, source, earlierSources(), this::wakeUnlessStoring);
    }

    static @Nullable SubscriptionDefinition sourceOf(Registered input) {
        return ((InputDefinition) input.definition()).from();
    }

    void start() {
        worker.start();
    }

    /** Makes it check whether its definition has changed. */
    void wake() {
        worker.wake();
    }

    /** Makes it finish the batch that is being stored, and leave the other messages at the server. */
    void leave() {
        leaving = true;
        worker.wake();
    }

    CompletableFuture<Boolean> ended() {
        return ended;
    }

    /** Whether it has ended. If so, its thread has too once this returns. */
    boolean closeIfEnded() {
        if (ended.isDone()) {
            worker.close();
        }
        return ended.isDone();
    }

    /** Whether it can go on under this definition. A poll starts over, to read its document in the new way. */
    boolean matches(@Nullable Registered input) {
        return input != null
                && input.incarnation().equals(opened.incarnation())
                && source.equals(sourceOf(input))
                && (!(source instanceof SubscriptionDefinition.Poll)
                        || input.revision().equals(opened.revision()));
    }

    /** Messages must wait for the batch that is being stored, and its result wakes the worker. */
    private void wakeUnlessStoring() {
        if (stored == null) {
            worker.wake();
        }
    }

    private List<SubscriptionDefinition> earlierSources() {
        return context.versions().apply(name).stream()
                .flatMap(version ->
                        Stream.ofNullable(((InputDefinition) Definition.parseAccepted(version.document())).from()))
                .distinct()
                .toList();
    }

    private long step() {
        try {
            return stepUnguarded();
        } catch (RuntimeException | Error e) {
            // Messages may have been polled and dropped, and a later acknowledgement would cover them.
            leaving = true;
            throw e;
        }
    }

    private long stepUnguarded() {
        if (ended.isDone()) {
            return Long.MAX_VALUE;
        }
        leaveIfSuspended();
        if (batch != null && (stored != null || !leaving)) {
            store(batch);
        }
        long pause = Long.MAX_VALUE;
        if (stored == null) {
            Registered input = context.inputs().apply(name).orElse(null);
            if (leaving || !matches(input)) {
                end(input);
                return 0;
            }
            pause = batch == null ? collectBatch() : pause;
        }
        stats.warnOfServer(feed.warnings());
        if (stats.report(
                storeProblem == null && feed.isConnected(),
                storeProblem != null ? storeProblem : feed.problem().orElse(null))) {
            onChange.run();
        }
        return Math.max(0, Math.min(pause, CHECK_MILLIS));
    }

    private long collectBatch() {
        long pause = feed.step(ownership.get());
        // Asked again, since a step can block, and a message must meet the definition in force when it came.
        Registered input = context.inputs().apply(name).filter(this::matches).orElse(null);
        leaveIfSuspended();
        if (input == null || leaving) {
            return 0;
        }
        if (feed.pollRepeatedRejection()) {
            context.rejecting().rejectedAgain(name);
        }
        var definition = (InputDefinition) input.definition();
        var decoder = new InputDecoder(definition, context.limits());
        var next =
                new MessageBatch(definition, Submission.through(name, source instanceof SubscriptionDefinition.Poll));
        while (!next.isFull()) {
            IncomingMessage message = feed.poll().orElse(null);
            if (message == null) {
                break;
            }
            next.add(message, decoder, host.wall());
        }
        batch = next.messages() == 0 ? null : next;
        return batch == null ? pause : 0;
    }

    /**
     * Ends the subscription after the process has been suspended. The messages that it held may have gone to a
     * successor, too long ago for the log's readers to recognise them as repeats.
     */
    private void leaveIfSuspended() {
        long now = host.elapsed();
        if (now - awakeAt >= FROZEN_MILLIS && ownership.get() != Ownership.SURE) {
            leaving = true;
        }
        awakeAt = now;
    }

    private void store(MessageBatch pending) {
        if (stored == null && host.elapsed() >= retryAt) {
            stored = worker.wokenBy(
                    context.append().apply(storeProblem == null ? pending.submission : pending.submission.again()));
        }
        if (stored == null || !stored.isDone()) {
            return;
        }
        CompletableFuture<Void> result = stored;
        stored = null;
        try {
            Publisher.confirm(result);
        } catch (RuntimeException e) {
            // Being slowed is no fault. The messages stay unacknowledged, which slows the server in turn.
            if (!(e instanceof ApiException busy && busy.status() == HttpStatus.TOO_MANY_REQUESTS)) {
                storeProblem = "its messages cannot be stored, and wait at the server"
                        + (e instanceof ApiException ? ": " + e.getMessage() : "");
            }
            retryAt = host.elapsed() + CHECK_MILLIS;
            return;
        }
        storeProblem = null;
        batch = null;
        for (MessageBatch.Outcome outcome : pending.outcomes) {
            if (outcome.reason() == null) {
                context.rejecting().read(name, outcome.readings());
            } else {
                setAside(pending.input, outcome.message(), outcome.reason());
            }
        }
        // Acknowledge only what is stored. A crash before this brings the messages again, which their marks make
        // harmless.
        pending.settle();
        feed.commit();
        context.arrivals().add(name, pending.submission.readings());
        stats.count(pending);
        context.rejections().invalidValues().increment((double) pending.invalidValues);
    }

    private void setAside(InputDefinition input, IncomingMessage message, String reason) {
        // Equal messages that cannot be read have nothing to tell them apart, and one entry says all about them.
        long mark = MessageBatch.markOf(message, /* timed= */ true);
        boolean known = mark != BatchOrigin.UNMARKED && !setAside.add(mark);
        if (setAside.size() > BatchOrigin.REMEMBERED) {
            setAside.remove(setAside.iterator().next());
        }
        if (!known || !message.mayBeRedelivery() || source instanceof SubscriptionDefinition.Poll) {
            Rejection rejection = context.rejections().add(name, message.origin, reason, message.body, feed.secrets());
            stats.count(rejection);
            context.rejecting().rejected(input, rejection);
        }
    }

    private void end(@Nullable Registered input) {
        try {
            if (matches(input)) {
                feed.close();
            } else {
                boolean changed = input != null && input.incarnation().equals(opened.incarnation());
                feed.unsubscribe(input != null && changed ? sourceOf(input) : null);
            }
        } finally {
            // Another receiver may take the input over, and then no reading here would ever clear its run of
            // rejections.
            context.rejecting().forget(name);
            ended.complete(true);
            onChange.run();
        }
    }
}
