package io.meerkat.forwarder.history;

import static java.util.Objects.requireNonNull;

import io.meerkat.forwarder.store.CompositeFilter;
import io.meerkat.messages.HistoryPosition;
import io.meerkat.messages.Message;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Times;
import io.meerkat.replication.following.Follower;
import io.meerkat.web.ApiException;
import io.meerkat.web.EventStream;
import io.meerkat.web.EventStreams;
import io.meerkat.web.Order;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import io.meerkat.web.ServerEvent;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/composites")
class CompositeController {
    private static final int STREAMED_AT_ONCE = 50;

    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final CompositeHistory history;
    private final EventStreams streams;
    private final Follower follower;

    CompositeController(
            CompositeHistory history, EventStreams streams, @Qualifier("forwarderFollower") Follower follower) {
        this.follower = follower;
        this.history = history;
        this.streams = streams;
    }

    @GetMapping
    Page<Map<String, @Nullable Object>> listComposites(
            @RequestParam(required = false) @Nullable String rule,
            @RequestParam(required = false) @Nullable String key,
            @RequestParam(required = false) @Nullable String since,
            @RequestParam(required = false) @Nullable String order,
            Paging paging) {
        CompositeFilter filter = filter(rule, key, since);
        List<Message.Composite> found = Order.of(order) == Order.OLDEST
                ? history.read(filter, Cursors.markOf(paging.after()), paging.fetch())
                        .found()
                : history.readNewestFirst(
                        filter, paging.after() == null ? null : Cursors.markOf(paging.after()), paging.fetch());
        return paging.page(found, Cursors::keyOf)
                .map(composite -> composite.event().toDocument());
    }

    @GetMapping("/{id}")
    Map<String, @Nullable Object> getComposite(@PathVariable String id) {
        return find(id, () -> follower.requireCaughtUp(PATIENCE))
                .orElseThrow(() -> ApiException.notFound("there is no composite event '" + id + "' in the history"))
                .event()
                .toDocument();
    }

    @GetMapping("/stream")
    void streamComposites(
            @RequestParam(required = false) @Nullable String rule,
            @RequestParam(required = false) @Nullable String key,
            @RequestParam(required = false) @Nullable String since,
            @RequestParam(required = false) @Nullable String after,
            @RequestHeader(name = "Last-Event-ID", required = false) @Nullable String lastEventId,
            HttpServletResponse response) {
        CompositeFilter filter = filter(rule, key, since);
        try (EventStream stream = streams.open(response)) {
            String last = given(lastEventId).or(() -> given(after)).orElse(null);
            var passed = new AtomicReference<HistoryPosition>(
                    last != null
                            ? resume(last, stream)
                            : filter.since() != null ? HistoryPosition.START : history.end());
            Runnable watcher = stream::wake;
            history.watch(watcher);
            try {
                stream.serve(() -> next(filter, passed));
            } finally {
                history.unwatch(watcher);
            }
        }
    }

    /** History loses only its oldest, so whatever followed an event that has gone is at its start. */
    private HistoryPosition resume(String lastId, EventStream stream) {
        return find(lastId, () -> follower.requireLatest(PATIENCE))
                .map(HistoryPosition::after)
                .orElseGet(() -> {
                    String reason = "the composite event '" + lastId
                            + "' is not in the history, so some after it may be gone too";
                    stream.offer(new ServerEvent(null, "gap", Map.of("reason", reason)));
                    return HistoryPosition.START;
                });
    }

    private List<ServerEvent> next(CompositeFilter filter, AtomicReference<HistoryPosition> passed) {
        var stretch = history.read(filter, requireNonNull(passed.get()), STREAMED_AT_ONCE);
        passed.set(stretch.passed());
        return stretch.found().stream()
                .map(Message.Composite::event)
                .map(event -> new ServerEvent(event.id(), null, event.toDocument()))
                .toList();
    }

    /** The newest composite events may have yet to be read: again after a crash, or after another replica. */
    private Optional<Message.Composite> find(String id, Runnable catchUp) {
        return history.find(id).or(() -> {
            catchUp.run();
            return history.find(id);
        });
    }

    private static CompositeFilter filter(@Nullable String rule, @Nullable String key, @Nullable String since) {
        // In a query, the + of an offset arrives as a space unless it was escaped.
        Long from = given(since)
                .map(text -> BadInputException.under(
                        "since", () -> Times.parse(text.strip().replaceFirst(" (\\d\\d:\\d\\d)$", "+$1"))))
                .orElse(null);
        return new CompositeFilter(given(rule).stream().toList(), given(key).orElse(null), from);
    }

    /** A form sends its empty fields too. */
    private static Optional<String> given(@Nullable String parameter) {
        return Optional.ofNullable(parameter).filter(text -> !text.isEmpty());
    }
}
