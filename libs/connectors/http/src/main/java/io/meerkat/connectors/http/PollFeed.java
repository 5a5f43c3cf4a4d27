package io.meerkat.connectors.http;

import io.meerkat.connectors.core.Backoff;
import io.meerkat.connectors.core.Feed;
import io.meerkat.connectors.core.FeedContext;
import io.meerkat.connectors.core.IncomingMessage;
import io.meerkat.connectors.core.Ownership;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.SubscriptionDefinition;
import io.meerkat.model.event.Reading;
import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Gets a document at intervals, one request at a time, and hands over none that equals the last. After a restart or a
 * handover it cannot know the last one, so the log's readers recognise a repeat by its mark.
 */
public final class PollFeed implements Feed {
    private static final Duration FIRST_RETRY = Duration.ofSeconds(2);

    private final SubscriptionDefinition.Poll source;
    private final String decoding;
    private final Fetcher fetcher;
    private final FeedContext context;
    private final String server;

    private @Nullable CompletableFuture<Fetcher.Result> request;
    private @Nullable DocumentVersion pending;
    private long dueAt;
    private int failures;
    private boolean connected;
    private @Nullable String failure;

    private Map<String, String> conditions = Map.of();
    private OptionalLong lastMark = OptionalLong.empty();
    private boolean lastWasEmpty;
    private boolean lastWasRejected;
    private boolean rejectionRepeated;

    /**
     * Holds the hashes of the timed events in the last readable version. Many servers list their newest hundred records
     * and add one at a time, so only the new ones are stored.
     */
    private Set<Long> lastRecords = Set.of();

    /**
     * {@code decoding} stands for how the input reads a document, since the same document read in another way gives new
     * events.
     */
    public PollFeed(SubscriptionDefinition.Poll source, String decoding, Fetcher fetcher, FeedContext context) {
        this.source = source;
        this.decoding = decoding;
        this.fetcher = fetcher;
        this.context = context;
        this.server = URI.create(source.url().render(secret -> "x")).getAuthority();
        this.dueAt = context.host().elapsed();
    }

    /**
     * Polling goes on while the receiver is cut off from the log, since no server keeps a document's versions for
     * later.
     */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The step reads the result itself.
    public long step(Ownership ownership) {
        long now = context.host().elapsed();
        if (request == null && now >= dueAt) {
            long every = source.every().toMillis();
            dueAt = (now - dueAt < every / 2 ? dueAt : now) + every;
            request = fetcher.get(source, conditions);
            request.thenRun(context.wake());
        }
        if (request != null && request.isDone()) {
            take(request.join(), now);
            request = null;
        }
        return request != null ? Long.MAX_VALUE : Math.max(0, dueAt - now);
    }

    private void take(Fetcher.Result result, long now) {
        connected = !(result instanceof Fetcher.Failure);
        if (result instanceof Fetcher.Failure failed) {
            failure = "the server " + server + " " + failed.reason();
            failures++;
            if (failed.retryAfterMillis() > 0) {
                dueAt = Math.max(dueAt, now + failed.retryAfterMillis());
            } else if (failed.temporary()) {
                dueAt = Math.min(dueAt, now + new Backoff(FIRST_RETRY, source.every()).millisAfter(failures));
            }
            return;
        }
        failure = null;
        failures = 0;
        if (result instanceof Fetcher.Document document) {
            conditions = document.conditions();
            var mark = OptionalLong.of(
                    new Digest().add(decoding).add(document.body()).toLong());
            pending = mark.equals(lastMark) ? null : new DocumentVersion(document, mark);
            lastMark = mark;
        }
        rejectionRepeated = pending == null && lastWasRejected;
    }

    @Override
    public Optional<IncomingMessage> poll() {
        Optional<IncomingMessage> version = Optional.ofNullable(pending);
        pending = null;
        return version;
    }

    @Override
    public boolean pollRepeatedRejection() {
        boolean repeated = rejectionRepeated;
        rejectionRepeated = false;
        return repeated;
    }

    @Override
    public boolean isConnected() {
        return connected;
    }

    @Override
    public Optional<String> problem() {
        return Optional.ofNullable(failure);
    }

    @Override
    public List<String> secrets() {
        return PollSecrets.of(source, context.network());
    }

    /** A request under way ends by its timeout. */
    @Override
    public void close() {}

    private final class DocumentVersion extends IncomingMessage {
        private final OptionalLong mark;
        private final Set<Long> records = new HashSet<>();
        private boolean empty = true;

        DocumentVersion(Fetcher.Document document, OptionalLong mark) {
            super(server, document.body(), document.contentType(), null);
            this.mark = mark;
        }

        @Override
        public OptionalLong mark(boolean timed) {
            return mark;
        }

        /**
         * A version without events leaves no mark in the log. If the version before it returned, readers would take
         * that for a repeat.
         */
        @Override
        public boolean mayBeRedelivery() {
            return !lastWasEmpty;
        }

        @Override
        public Optional<Reading> admit(Reading event, int index) {
            Long time = event.time();
            if (time == null) {
                empty = false;
                return Optional.of(event);
            }
            long record = new Digest()
                    .add(event.type())
                    .add(event.source())
                    .add(time)
                    .add(event.data().toString())
                    .toLong();
            records.add(record);
            if (lastRecords.contains(record)) {
                return Optional.empty();
            }
            empty = false;
            return withId(event, Long.toHexString(record), 0);
        }

        @Override
        public void settle(boolean readable) {
            lastWasRejected = !readable;
            if (readable) {
                lastRecords = records;
                lastWasEmpty = empty;
            }
        }
    }
}
