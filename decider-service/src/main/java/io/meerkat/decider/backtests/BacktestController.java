package io.meerkat.decider.backtests;

import com.fasterxml.jackson.annotation.JsonValue;
import io.meerkat.backtest.BacktestSummary;
import io.meerkat.backtest.RuleCase;
import io.meerkat.backtest.Scenario;
import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.model.BadInputException;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Node;
import io.meerkat.web.ApiException;
import io.meerkat.web.Body;
import io.meerkat.web.RequestLimits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Runs a backtest in an engine of its own, so it touches neither the live rules nor any action. */
@RestController
@RequestMapping("/api/v1/backtests")
class BacktestController {
    /** The answer is built in memory, beside the live engine. */
    private static final int MOST_EVENTS_LISTED = 200_000;

    /** The answer may take this fraction of the heap, and so may the backtest's state. */
    private static final int PARTS_OF_HEAP = 6;

    /** What a composite event weighs without its texts and values. Its events are the request's own. */
    private static final int COMPOSITE_BYTES = 700;

    private static final String USE_THE_COMMAND = "; narrow the rules, or use the backtest command, which has no limit";

    private static final Duration LONGEST_QUEUE = Duration.ofSeconds(20);

    /** One at a time, so that backtests never take every core from the live rules. */
    private final Semaphore turn = new Semaphore(1, true);

    /** Becomes a document only as it is written, since that is several times as large. */
    private record Listed(CompositeEvent composite) {
        @JsonValue
        Map<String, @Nullable Object> toDocument() {
            return composite.toDocument();
        }
    }

    @PostMapping
    Map<String, Object> run(Body body) throws InterruptedException {
        if (!turn.tryAcquire(LONGEST_QUEUE.toMillis(), TimeUnit.MILLISECONDS)) {
            throw new ApiException(
                    HttpStatus.TOO_MANY_REQUESTS, "backtests run one at a time, and others are still running");
        }
        try {
            return run(Node.root(body.document()), body.limits());
        } finally {
            turn.release();
        }
    }

    private static Map<String, Object> run(Node request, RequestLimits limits) {
        // A rule case is a backtest too, so what it expects is let through.
        request.allowing(Stream.concat(RuleCase.PROPERTIES.stream(), Stream.of("file", "series"))
                .toList());
        boolean charted = request.get("series").orElse(false, Node::flag);
        Node file = request.get("file");
        if (!file.isPresent()) {
            return run(Scenario.read(request, limits.forDefinitions()), List.of(), charted);
        }
        if (request.get("events").isPresent()) {
            throw file.error("give either events or a file");
        }
        Map<String, @Nullable Object> rest = new LinkedHashMap<>(request.object());
        rest.put("events", List.of());
        Scenario given = Scenario.read(Node.root(rest), limits.forDefinitions());
        UploadedFile upload = UploadedFile.read(file, given.definitions(), limits.forReaders());
        return run(
                new Scenario(given.definitions(), given.history(), upload.readings(), given.until()),
                upload.warnings(),
                charted);
    }

    private static Map<String, Object> run(Scenario scenario, List<String> fileWarnings, boolean charted) {
        Set<String> involved = new HashSet<>();
        List<Listed> composites = new ArrayList<>();
        long room = Runtime.getRuntime().maxMemory() / PARTS_OF_HEAP;
        long[] listed = {0, 0};
        BacktestSummary summary = scenario.runWithin(room, composite -> {
            listed[0] +=
                    1 + composite.steps().values().stream().mapToInt(List::size).sum();
            listed[1] += COMPOSITE_BYTES
                    + SizeEstimates.ofText(composite.message())
                    + SizeEstimates.ofValues(composite.data());
            if (listed[0] > MOST_EVENTS_LISTED) {
                throw new BadInputException(
                        "the answer would list more than " + MOST_EVENTS_LISTED + " events" + USE_THE_COMMAND);
            }
            if (listed[1] > room) {
                throw new BadInputException("the answer would have more than " + composites.size()
                        + " composite events, which is all that this server's memory allows" + USE_THE_COMMAND);
            }
            composites.add(new Listed(composite));
            composite.steps().values().forEach(events -> events.forEach(event -> involved.add(event.source())));
        });
        Map<String, @Nullable Object> summed = summary.toDocument();
        summed.put(
                "warnings",
                Stream.concat(fileWarnings.stream(), summary.warnings().stream())
                        .toList());
        Map<String, Object> answer = new TreeMap<>(Map.of("composites", composites, "summary", summed));
        if (charted) {
            answer.put("series", ChartReadings.of(scenario.events(), involved));
        }
        return answer;
    }
}
