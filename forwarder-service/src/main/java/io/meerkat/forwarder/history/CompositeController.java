package io.meerkat.forwarder.history;

import io.meerkat.model.BadInputException;
import io.meerkat.model.Times;
import io.meerkat.support.web.ApiException;
import io.meerkat.support.web.EventStream;
import io.meerkat.support.web.EventStreams;
import io.meerkat.support.web.Page;
import io.meerkat.support.web.Paging;
import io.meerkat.support.web.ServerEvent;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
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
    private static final Duration CATCH_UP = Duration.ofSeconds(10);
    private static final int STREAMED_AT_ONCE = 50;

    private final History history;
    private final EventStreams streams;

    CompositeController(History history, EventStreams streams) {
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
            Paging paging) {
        var stretch = history.read(filter(rule, key, since), paging.afterNumber(0), paging.fetch());
        return paging.page(stretch.found(), Recorded::seq)
                .map(recorded -> recorded.event().toDocument());
    }

    @GetMapping("/{id}")
    @Operation(summary = "Get one composite event")
    @ApiResponse(responseCode = "200", description = "The composite event")
    @ApiResponse(responseCode = "404", description = "There is none with that id, or it is no longer kept")
    Map<String, @Nullable Object> getComposite(@PathVariable String id) {
        return find(id).orElseThrow(
                        () -> ApiException.notFound("there is no composite event '" + id + "' in the history"))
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
            var passed =
                    new AtomicLong(last != null ? resume(last, stream) : filter.since() != null ? 0 : history.end());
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
    private long resume(String lastId, EventStream stream) {
        return find(lastId).map(Recorded::seq).orElseGet(() -> {
            String reason =
                    "the composite event '" + lastId + "' is not in the history, so some after it may be gone too";
            stream.offer(new ServerEvent(null, "gap", Map.of("reason", reason)));
            return 0L;
        });
    }

    private List<ServerEvent> next(Filter filter, AtomicLong passed) {
        var stretch = history.read(filter, passed.get(), STREAMED_AT_ONCE);
        passed.set(stretch.passed());
        return stretch.found().stream()
                .map(Recorded::event)
                .map(event -> new ServerEvent(event.id(), null, event.toDocument()))
                .toList();
    }

    /** After a crash, the newest composite events are missing until they have been read again. */
    private Optional<Recorded> find(String id) {
        return history.find(id).or(() -> {
            if (!history.awaitCaughtUp(CATCH_UP)) {
                throw ApiException.unavailable(
                        "this replica has not caught up, so it cannot tell whether '" + id + "' exists");
            }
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
