package io.meerkat.receiver.subscriptions;

import io.meerkat.connectors.core.Backoff;
import io.meerkat.connectors.http.Fetcher;
import io.meerkat.formats.input.Payload;
import io.meerkat.host.Host;
import io.meerkat.messages.BatchOrigin;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.SubscriptionDefinition;
import io.meerkat.model.event.Reading;
import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Gets a document again and again, one request at a time. It stores none that equals the last. After a restart or a
 * handover it cannot know the last, and the log's readers tell by the mark.
 */
final class PollFeed implements Feed {
    private static final Duration FIRST_RETRY = Duration.ofSeconds(2);

    private final SubscriptionDefinition.Poll source;
    private final String reading;
    private final Fetcher fetcher;
    private final Host host;
    private final Runnable wake;
    private final String server;

    private @Nullable CompletableFuture<Fetcher.Result> request;
    private @Nullable Version fresh;
    private long dueAt;
    private int failures;
    private boolean connected;
    private @Nullable String failure;

    private Map<String, String> conditions = Map.of();
    private long lastMark = BatchOrigin.UNMARKED;
    private boolean lastWasEmpty;
    private boolean lastWasRejected;
    private boolean rejectionRepeated;

    /** The timed records of the last readable version. Many feeds list their newest hundred, and add one at a time. */
    private Set<Long> lastRecords = Set.of();

    /** {@code reading} stands for how the input reads a document, since the same one read in another way is news. */
    PollFeed(SubscriptionDefinition.Poll source, String reading, Fetcher fetcher, Host host, Runnable wake) {
        this.source = source;
        this.reading = reading;
        this.fetcher = fetcher;
        this.host = host;
        this.wake = wake;
        this.server = URI.create(source.url().render(secret -> "x")).getAuthority();
        this.dueAt = host.elapsed();
    }

    /** It goes on while it is cut off, since nobody keeps a document's versions for later. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The step reads the result itself.
    public long step(Ownership standing) {
        long now = host.elapsed();
        if (request == null && now >= dueAt) {
            long every = source.every().toMillis();
            dueAt = (now - dueAt < every / 2 ? dueAt : now) + every;
            request = fetcher.get(source, conditions);
            request.thenRun(wake);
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
            } else if (failed.passing()) {
                dueAt = Math.min(dueAt, now + new Backoff(FIRST_RETRY, source.every()).millisAfter(failures));
            }
            return;
        }
        failure = null;
        failures = 0;
        if (result instanceof Fetcher.Document document) {
            conditions = document.conditions();
            long mark = IncomingMessage.markOf(new Digest().add(reading).add(document.body()));
            fresh = mark == lastMark ? null : new Version(document, mark);
            lastMark = mark;
        }
        rejectionRepeated = fresh == null && lastWasRejected;
    }

    @Override
    public Optional<IncomingMessage> poll() {
        Optional<IncomingMessage> version = Optional.ofNullable(fresh);
        fresh = null;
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

    /** A request under way ends by its timeout. */
    @Override
    public void close() {}

    private final class Version implements IncomingMessage {
        private final Fetcher.Document document;
        private final long mark;
        private final Set<Long> records = new HashSet<>();
        private boolean empty = true;

        Version(Fetcher.Document document, long mark) {
            this.document = document;
            this.mark = mark;
        }

        @Override
        public String origin() {
            return server;
        }

        @Override
        public Payload payload(long received) {
            return new Payload(document.body(), document.contentType(), null, received);
        }

        @Override
        public long mark(boolean timed) {
            return mark;
        }

        /** The log has no trace of a version without events, so it would take the one before that for the last. */
        @Override
        public boolean isAgain() {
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
            return IncomingMessage.named(event, Long.toHexString(record), 0);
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
