package io.meerkat.forwarder.history;

import static java.util.Objects.requireNonNull;

import io.meerkat.forwarder.readback.ReadBack;
import io.meerkat.forwarder.store.Filter;
import io.meerkat.model.BadInputException;
import io.meerkat.model.Times;
import io.meerkat.model.message.Mark;
import io.meerkat.model.message.Message;
import io.meerkat.support.web.ApiException;
import io.meerkat.support.web.EventStream;
import io.meerkat.support.web.EventStreams;
import io.meerkat.support.web.Order;
import io.meerkat.support.web.Page;
import io.meerkat.support.web.Paging;
import io.meerkat.support.web.ServerEvent;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/composites")
@Tag(name = "composites", description = "The history of composite events")
class CompositeController {
    private static final String RULE = "Only those of this rule";
    private static final String KEY = "Only those of this key, as displayed";
    private static final String SINCE = "Only those whose time is this or later, like 2026-01-05T10:00:00Z";
    private static final int STREAMED_AT_ONCE = 50;

    private final History history;
    private final EventStreams streams;
    private final ReadBack readBack;

    CompositeController(History history, EventStreams streams, ReadBack readBack) {
        this.readBack = readBack;
        this.history = history;
        this.streams = streams;
    }

    @GetMapping
    @Operation(
            summary = "List composite events, oldest first",
            description = "They are in the order in which they were detected.")
    @ApiResponse(responseCode = "200", description = "One page")
    Page<Map<String, @Nullable Object>> listComposites(
            @Parameter(description = RULE) @RequestParam(required = false) @Nullable String rule,
            @Parameter(description = KEY) @RequestParam(required = false) @Nullable String key,
            @Parameter(description = SINCE) @RequestParam(required = false) @Nullable String since,
            @Parameter(description = Order.DESCRIPTION) @RequestParam(required = false) @Nullable String order,
            Paging paging) {
        Filter filter = filter(rule, key, since);
        List<Message.Composite> found = Order.of(order) == Order.OLDEST
                ? history.read(filter, Cursors.markOf(paging.after()), paging.fetch())
                        .found()
                : history.readBack(
                        filter, paging.after() == null ? null : Cursors.markOf(paging.after()), paging.fetch());
        return paging.page(found, Cursors::keyOf)
                .map(composite -> composite.event().toDocument());
    }

    @GetMapping("/{id}")
    @Operation(summary = "Get one composite event")
    @ApiResponse(responseCode = "200", description = "The composite event")
    @ApiResponse(responseCode = "404", description = "There is none with that id, or it is no longer kept")
    Map<String, @Nullable Object> getComposite(@PathVariable String id) {
        return find(id, readBack::awaitCaughtUp)
                .orElseThrow(() -> ApiException.notFound("there is no composite event '" + id + "' in the history"))
                .event()
                .toDocument();
    }

    @GetMapping("/stream")
    @Operation(
            summary = "Follow composite events as server-sent events",
            description = "Starts after the event that Last-Event-ID or after names, or else at since, or else now. "
                    + "If that event is no longer kept, a 'gap' event comes first, and then all that are.")
    @ApiResponse(
            responseCode = "200",
            description = "Each event has the composite event as its data, and its id",
            content = @Content(mediaType = "text/event-stream"))
    @ApiResponse(responseCode = "429", description = "Too many streams are open")
    void streamComposites(
            @Parameter(description = RULE) @RequestParam(required = false) @Nullable String rule,
            @Parameter(description = KEY) @RequestParam(required = false) @Nullable String key,
            @Parameter(description = SINCE) @RequestParam(required = false) @Nullable String since,
            @Parameter(description = "Stands in for Last-Event-ID, which a browser cannot set on its first request")
                    @RequestParam(required = false)
                    @Nullable
                    String after,
            @Parameter(description = "The id of the last event received")
                    @RequestHeader(name = "Last-Event-ID", required = false)
                    @Nullable
                    String lastEventId,
            HttpServletResponse response) {
        Filter filter = filter(rule, key, since);
        try (EventStream stream = streams.open(response)) {
            String last = given(lastEventId).or(() -> given(after)).orElse(null);
            var passed = new AtomicReference<Mark>(
                    last != null ? resume(last, stream) : filter.since() != null ? Mark.START : history.end());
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
    private Mark resume(String lastId, EventStream stream) {
        return find(lastId, readBack::awaitPeers).map(Mark::after).orElseGet(() -> {
            String reason =
                    "the composite event '" + lastId + "' is not in the history, so some after it may be gone too";
            stream.offer(new ServerEvent(null, "gap", Map.of("reason", reason)));
            return Mark.START;
        });
    }

    private List<ServerEvent> next(Filter filter, AtomicReference<Mark> passed) {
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

    private static Filter filter(@Nullable String rule, @Nullable String key, @Nullable String since) {
        // In a query, the + of an offset arrives as a space unless it was escaped.
        Long from = given(since)
                .map(text -> BadInputException.under(
                        "since", () -> Times.parse(text.strip().replaceFirst(" (\\d\\d:\\d\\d)$", "+$1"))))
                .orElse(null);
        return new Filter(given(rule).stream().toList(), given(key).orElse(null), from);
    }

    /** A form sends its empty fields too. */
    private static Optional<String> given(@Nullable String parameter) {
        return Optional.ofNullable(parameter).filter(text -> !text.isEmpty());
    }
}
