package io.meerkat.web;

import jakarta.servlet.http.HttpServletResponse;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.http.HttpStatus;

/**
 * Opens streams of server-sent events, up to a limit, and ends them when the service stops.
 *
 * <pre>{@code
 * @GetMapping("/signals")
 * void signals(HttpServletResponse response) {
 *     try (EventStream stream = streams.open(response)) {
 *         watchers.add(stream); // others now call stream.offer(…), and drop it when that gives false
 *         stream.serve();
 *     }
 * }
 * }</pre>
 */
public final class EventStreams implements ApplicationListener<ContextClosedEvent> {
    private final int limit;
    private final Set<EventStream> open = ConcurrentHashMap.newKeySet();
    private boolean stopping;

    EventStreams(RequestLimits limits) {
        this.limit = limits.eventStreams();
    }

    /** Nothing is sent until the stream is served, so the route can still fail with a problem. */
    public synchronized EventStream open(HttpServletResponse response) {
        if (stopping) {
            throw ApiException.unavailable("the service is stopping");
        }
        if (open.size() >= limit) {
            throw new ApiException(
                    HttpStatus.TOO_MANY_REQUESTS,
                    "the limit of " + limit + " open streams is reached (meerkat.limits.event-streams)");
        }
        var stream = new EventStream(response, open::remove);
        open.add(stream);
        return stream;
    }

    /** Ends the open streams, because a graceful stop waits for requests to finish and a stream never does. */
    @Override
    public synchronized void onApplicationEvent(ContextClosedEvent event) {
        stopping = true;
        open.forEach(EventStream::close);
    }
}
