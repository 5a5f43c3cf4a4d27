package io.meerkat.decider.rules;

import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.Inspector;
import io.meerkat.model.definition.Kind;
import io.meerkat.support.definitions.Definitions;
import io.meerkat.support.web.ApiException;
import io.meerkat.support.web.EventStream;
import io.meerkat.support.web.EventStreams;
import io.meerkat.support.web.Page;
import io.meerkat.support.web.Paging;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Shows what the rules are doing. */
@RestController
@RequestMapping("/api/v1")
@Tag(name = "rules")
class RuleStateController {
    private final Definitions definitions;
    private final Decider decider;
    private final EventStreams streams;

    RuleStateController(
            @Qualifier("deciderDefinitions") Definitions definitions, Decider decider, EventStreams streams) {
        this.definitions = definitions;
        this.decider = decider;
        this.streams = streams;
    }

    @GetMapping("/rules/{name}/explain")
    @Operation(
            summary = "Say why a rule has or has not fired for a key",
            description =
                    "`summary` says it in words. The rest gives the last event, each comparison with its values, the open "
                            + "runs, the next deadline, and the counts of late events and unknown fields.")
    Map<String, @Nullable Object> explain(
            @PathVariable String name,
            @Parameter(description = "By default, the key that was heard last")
                    @RequestParam(required = false)
                    @Nullable
                    String key) {
        return about(Kind.RULE, name, engine -> engine.explain(name, key));
    }

    @GetMapping("/rules/{name}/status")
    @Operation(summary = "Count a rule's keys, runs and alarms, and what it has fired, skipped and shed")
    Map<String, @Nullable Object> status(@PathVariable String name) {
        return about(Kind.RULE, name, engine -> engine.status(name).map(Inspector.Status::toDocument));
    }

    @GetMapping("/rules/{name}/runs")
    @Operation(summary = "List a pattern rule's open runs, with their events and what they wait for")
    Page<Map<String, @Nullable Object>> runs(
            @PathVariable String name, @RequestParam(required = false) @Nullable String key, Paging paging) {
        // Runs come and go, and have no lasting key, so the cursor is a count.
        long shown = Math.max(0, paging.afterNumber(0));
        var runs = about(Kind.RULE, name, engine -> Optional.of(engine.runs(name, key, shown, paging.fetch())));
        return paging.page(runs, last -> shown + paging.limit());
    }

    @GetMapping("/rules/{name}/signals")
    @Operation(
            summary = "Follow a rule's CLONE, TRANSITION, HALT and FINAL as server-sent events",
            description = "The rule is traced for as long as a client is connected.")
    void signals(@PathVariable String name, HttpServletResponse response) {
        definitions.get(Kind.RULE, name);
        try (EventStream stream = streams.open(response)) {
            decider.watch(name, stream);
        }
    }

    @GetMapping("/thresholds")
    @Operation(summary = "List the learned thresholds of a model that this decider's rules are using")
    Page<Map<String, Object>> thresholds(@RequestParam String model, Paging paging) {
        return paging.slice(
                        about(Kind.MODEL, model, engine -> engine.thresholds(model)),
                        entry -> entry.key() + "\0" + entry.context())
                .map(entry -> new TreeMap<>(Map.of(
                        "model", model, "key", entry.key(), "context", entry.context(), "thresholds", entry.values())));
    }

    private <T> T about(Kind kind, String name, Function<Inspector, Optional<T>> question) {
        Optional<T> answer = decider.inspect(question);
        definitions.get(kind, name);
        return answer.orElseThrow(() ->
                ApiException.unavailable("the decider has not reached that " + kind.spelling() + " in the log yet"));
    }
}
