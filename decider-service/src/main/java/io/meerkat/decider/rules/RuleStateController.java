package io.meerkat.decider.rules;

import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.rule.Diagram;
import io.meerkat.engine.rulebook.OwnAlarms;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.web.ApiException;
import io.meerkat.web.EventStream;
import io.meerkat.web.EventStreams;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Shows what the rules are doing. */
@RestController
@RequestMapping("/api/v1")
class RuleStateController {
    private final Definitions definitions;
    private final Decider decider;
    private final EventStreams streams;

    RuleStateController(Definitions definitions, Decider decider, EventStreams streams) {
        this.definitions = definitions;
        this.decider = decider;
        this.streams = streams;
    }

    @GetMapping("/rules/{name}/explain")
    Map<String, @Nullable Object> explain(
            @PathVariable String name, @RequestParam(required = false) @Nullable String key) {
        return about(Kind.RULE, name, engine -> engine.explain(name, key));
    }

    @GetMapping("/rules/{name}/status")
    Map<String, @Nullable Object> status(@PathVariable String name) {
        return about(Kind.RULE, name, engine -> engine.status(name).map(Inspector.Status::toDocument));
    }

    @GetMapping("/rules/{name}/runs")
    Page<Map<String, @Nullable Object>> runs(
            @PathVariable String name, @RequestParam(required = false) @Nullable String key, Paging paging) {
        // Runs come and go, and have no lasting key, so the cursor is a count.
        long shown = Math.max(0, paging.afterNumber(0));
        var runs = about(Kind.RULE, name, engine -> Optional.of(engine.runs(name, key, shown, paging.fetch())));
        return paging.page(runs, last -> shown + paging.limit());
    }

    @GetMapping("/rules/{name}/automaton")
    Diagram getAutomaton(@PathVariable String name, @RequestParam(required = false) @Nullable String key) {
        return about(Kind.RULE, name, engine -> engine.diagram(name, key));
    }

    @GetMapping("/rules/{name}/signals")
    void signals(@PathVariable String name, HttpServletResponse response) {
        definitions.get(Kind.RULE, name);
        try (EventStream stream = streams.open(response)) {
            decider.watch(name, stream);
        }
    }

    @GetMapping("/thresholds")
    Page<Map<String, Object>> thresholds(@RequestParam String model, Paging paging) {
        return paging.slice(
                        about(Kind.MODEL, model, engine -> engine.thresholds(model)),
                        entry -> entry.key() + "\0" + entry.context())
                .map(entry -> new TreeMap<>(Map.of(
                        "model", model, "key", entry.key(), "context", entry.context(), "thresholds", entry.values())));
    }

    private <T> T about(Kind kind, String name, Function<Inspector, Optional<T>> question) {
        Optional<T> answer = decider.inspect(question);
        if (kind != Kind.RULE || !OwnAlarms.isRule(name)) {
            definitions.get(kind, name);
        }
        return answer.orElseThrow(() ->
                ApiException.unavailable("the decider has not reached that " + kind.spelling() + " in the log yet"));
    }
}
