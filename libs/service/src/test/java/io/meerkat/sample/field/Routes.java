package io.meerkat.sample.field;

import io.meerkat.web.Body;
import io.meerkat.web.EventStream;
import io.meerkat.web.EventStreams;
import io.meerkat.web.ServerEvent;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1")
class Routes {
    private final EventStreams streams;
    private final Set<EventStream> watchers = ConcurrentHashMap.newKeySet();

    Routes(EventStreams streams) {
        this.streams = streams;
    }

    @PostMapping({"/echo", "/events", "/inputs/any/events"})
    Map<String, Object> echo(@RequestParam(defaultValue = "false") boolean flag, Body body) {
        return Collections.singletonMap("echo", body.document());
    }

    @PostMapping("/length")
    Map<String, Integer> length(Body body) {
        return Map.of("length", body.bytes().length);
    }

    @GetMapping("/broken")
    void broken() {
        throw new IllegalStateException("an inner secret");
    }

    @GetMapping("/watch")
    void watch(HttpServletResponse response) {
        try (EventStream stream = streams.open(response)) {
            watchers.add(stream);
            stream.serve();
        }
    }

    @PostMapping("/shout")
    Map<String, Integer> shout(@RequestParam int times, Body body) {
        var event = new ServerEvent("one\nline", "shout", body.document());
        for (int i = 0; i < times; i++) {
            watchers.removeIf(stream -> !stream.offer(event));
        }
        return Map.of("watchers", watchers.size());
    }

    @GetMapping("/count")
    void count(@RequestParam int to, HttpServletResponse response) {
        var numbers = IntStream.rangeClosed(1, to).iterator();
        try (EventStream stream = streams.open(response)) {
            stream.serve(() -> numbers.hasNext() ? List.of(new ServerEvent(null, null, numbers.next())) : List.of());
        }
    }
}
