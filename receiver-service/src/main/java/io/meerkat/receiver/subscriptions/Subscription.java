package io.meerkat.receiver.subscriptions;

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
import io.meerkat.receiver.rejections.RejectingInputs;
import io.meerkat.receiver.rejections.Rejection;
import io.meerkat.receiver.rejections.Rejections;
import io.meerkat.replication.definitions.DefinitionVersion;
import io.meerkat.replication.following.Publisher;
import io.meerkat.web.ApiException;
import io.micrometer.core.instrument.Counter;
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
 * Carries one input's messages to the clock, on a worker of its own. It has one parcel on its way at a time, which keeps
 * the order and holds the server back, and what arrives meanwhile shares the next. It ends when its source is changed.
 */
final class Subscription {
    private static final long LOOK_EVERY_MILLIS = 250;

    /** The lease moves away from a receiver that is silent for this long. */
    private static final long FROZEN_MILLIS = 2_000;

    /** What all subscriptions share. {@code inputs} gives the definition in force, and {@code versions} all that are kept. */
    record Context(
            Feeds feeds,
            Function<String, Optional<Registered>> inputs,
            Function<String, List<DefinitionVersion>> versions,
            Function<Submission, CompletableFuture<Void>> clock,
            Limits limits,
            Rejections rejections,
            RejectingInputs rejecting,
            Counter invalidValues) {}

    final SubscriptionStats tally;

    private final Registered opened;
    private final String name;
    private final SubscriptionDefinition source;
    private final Context context;
    private final Supplier<Ownership> standing;
    private final Runnable onChange;
    private final Host host;
    private final Worker worker;
    private final Feed feed;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    /** The marks of the last unreadable messages, so that a redelivery is not set aside again. */
    private final Set<Long> setAside = new LinkedHashSet<>();

    private volatile boolean leaving;
    private @Nullable MessageBatch parcel;
    private @Nullable CompletableFuture<Void> stored;
    private @Nullable String refusal;
    private long retryAt;
    private long awakeAt;

    /** {@code onChange} is run when it connects, loses its connection or ends. */
    Subscription(Registered input, Context context, Supplier<Ownership> standing, Runnable onChange) {
        this.opened = input;
        this.name = input.definition().name();
        this.source = Objects.requireNonNull(sourceOf(input));
        this.context = context;
        this.standing = standing;
        this.onChange = onChange;
        this.host = context.feeds().host();
        this.awakeAt = host.elapsed();
        this.tally = new SubscriptionStats(name, host);
        this.worker = host.worker("input-" + name, this::step);
        this.feed = context.feeds().of(input, source, earlierSources(), worker::wake);
    }

    static @Nullable SubscriptionDefinition sourceOf(Registered input) {
        return ((InputDefinition) input.definition()).from();
    }

    void start() {
        worker.start();
    }

    /** Has it look at its definition. */
    void wake() {
        worker.wake();
    }

    /** Has it finish its parcel and leave the rest at the server. */
    void leave() {
        leaving = true;
        worker.wake();
    }

    CompletableFuture<Boolean> ended() {
        return ended;
    }

    /** Whether it has ended. If so, its thread has too once this returns. */
    boolean reap() {
        if (ended.isDone()) {
            worker.close();
        }
        return ended.isDone();
    }

    /** Whether it can go on under this definition. A poll starts over, to read its document in the new way. */
    boolean suits(@Nullable Registered input) {
        return input != null
                && input.incarnation().equals(opened.incarnation())
                && source.equals(sourceOf(input))
                && (!(source instanceof SubscriptionDefinition.Poll)
                        || input.revision().equals(opened.revision()));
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
            return carry();
        } catch (RuntimeException | Error e) {
            // Messages may have been polled and dropped, and a later acknowledgement would cover them.
            leaving = true;
            throw e;
        }
    }

    private long carry() {
        if (ended.isDone()) {
            return Long.MAX_VALUE;
        }
        leaveIfThawed();
        if (parcel != null && (stored != null || !leaving)) {
            deliver(parcel);
        }
        long pause = Long.MAX_VALUE;
        if (stored == null) {
            Registered input = context.inputs().apply(name).orElse(null);
            if (leaving || !suits(input)) {
                end(input);
                return 0;
            }
            pause = parcel == null ? gather() : pause;
        }
        if (tally.report(
                refusal == null && feed.isConnected(),
                refusal != null ? refusal : feed.problem().orElse(null))) {
            onChange.run();
        }
        return Math.max(0, Math.min(pause, LOOK_EVERY_MILLIS));
    }

    private long gather() {
        long pause = feed.step(standing.get());
        // Asked again, since a step can block, and a message must meet the definition in force when it came.
        Registered input = context.inputs().apply(name).filter(this::suits).orElse(null);
        leaveIfThawed();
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
        parcel = next.messages() == 0 ? null : next;
        return parcel == null ? pause : 0;
    }

    /** What it held during a freeze has gone to a successor, perhaps too long ago for the log's readers to tell. */
    private void leaveIfThawed() {
        long now = host.elapsed();
        if (now - awakeAt >= FROZEN_MILLIS && standing.get() != Ownership.SURE) {
            leaving = true;
        }
        awakeAt = now;
    }

    private void deliver(MessageBatch sent) {
        if (stored == null && host.elapsed() >= retryAt) {
            stored = worker.wokenBy(context.clock().apply(refusal == null ? sent.submission : sent.submission.again()));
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
                refusal = "its messages cannot be stored, and wait at the server"
                        + (e instanceof ApiException ? ": " + e.getMessage() : "");
            }
            retryAt = host.elapsed() + LOOK_EVERY_MILLIS;
            return;
        }
        refusal = null;
        parcel = null;
        for (MessageBatch.Outcome outcome : sent.outcomes) {
            if (outcome.reason() == null) {
                context.rejecting().read(name, outcome.readings());
            } else {
                setAside(sent.input, outcome.message(), outcome.reason());
            }
        }
        // Only now. A crash before this brings the messages again, which their marks make harmless.
        sent.settle();
        feed.commit();
        tally.count(sent);
        context.invalidValues().increment((double) sent.invalidValues);
    }

    private void setAside(InputDefinition input, IncomingMessage message, String reason) {
        // Equal messages that cannot be read have nothing to tell them apart, and one entry says all about them.
        long mark = message.mark(/* timed= */ true);
        boolean known = mark != BatchOrigin.UNMARKED && !setAside.add(mark);
        if (setAside.size() > BatchOrigin.REMEMBERED) {
            setAside.remove(setAside.iterator().next());
        }
        if (!known || !message.isAgain() || source instanceof SubscriptionDefinition.Poll) {
            Rejection rejection = context.rejections()
                    .add(
                            name,
                            message.origin(),
                            reason,
                            message.payload(host.wall()).bytes(),
                            secrets());
            tally.count(rejection);
            context.rejecting().rejected(input, rejection);
        }
    }

    private List<String> secrets() {
        return source instanceof SubscriptionDefinition.Poll poll
                ? PollSecrets.of(poll, context.feeds().network())
                : List.of();
    }

    private void end(@Nullable Registered input) {
        try {
            if (suits(input)) {
                feed.close();
            } else {
                boolean changed = input != null && input.incarnation().equals(opened.incarnation());
                feed.retire(input != null && changed ? sourceOf(input) : null);
            }
        } finally {
            // Another receiver may take it up, and then no reading would ever end the streak here.
            context.rejecting().forget(name);
            ended.complete(true);
            onChange.run();
        }
    }
}
