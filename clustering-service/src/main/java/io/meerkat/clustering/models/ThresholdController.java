package io.meerkat.clustering.models;

import static java.util.Objects.requireNonNullElse;

import io.meerkat.clustering.learners.Instruction;
import io.meerkat.clustering.learners.Learners;
import io.meerkat.clustering.learners.RejectedMessage;
import io.meerkat.learning.ThresholdVersion;
import io.meerkat.messages.LogRecord.ModelCommand.Verb;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.value.Node;
import io.meerkat.web.Body;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** An operator's control over a model's thresholds. */
@RestController
@RequestMapping("/api/v1/models/{name}")
class ThresholdController {
    private final Learners learners;

    ThresholdController(Learners learners) {
        this.learners = learners;
    }

    @GetMapping("/thresholds")
    Page<Map<String, @Nullable Object>> listThresholds(
            @PathVariable String name,
            @RequestParam(required = false) @Nullable String key,
            @RequestParam(required = false) @Nullable String context,
            Paging paging) {
        ModelDefinition model = learners.definition(name);
        return ThresholdPages.of(model, learners.current(name, wanted(model, key, context)), paging);
    }

    @GetMapping("/thresholds/history")
    Page<Map<String, @Nullable Object>> listThresholdVersions(
            @PathVariable String name,
            @RequestParam(required = false) @Nullable String key,
            @RequestParam(required = false) @Nullable String context,
            Paging paging) {
        ModelDefinition model = learners.definition(name);
        Function<ThresholdVersion, String> order = version ->
                ThresholdPages.place(model, version.key(), version.context()) + (9_999_999_999L - version.version());
        String after = requireNonNullElse(paging.after(), "");
        // A city's whole history is too large to list, so only as many keys and contexts as can fill the page are
        // opened.
        List<ThresholdVersion> versions = learners.current(name, wanted(model, key, context)).stream()
                .filter(current -> current.version() != null)
                .map(current -> Map.entry(ThresholdPages.place(model, current.key(), current.context()), current))
                .filter(placed -> placed.getKey().compareTo(after) > 0 || after.startsWith(placed.getKey()))
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .flatMap(current -> learners.history(name, current.key(), current.context()).stream())
                .filter(version -> order.apply(version).compareTo(after) > 0)
                .limit(paging.fetch())
                .toList();
        return paging.page(versions, order).map(ThresholdVersion::toDocument);
    }

    @GetMapping("/thresholds/rejected")
    Page<Map<String, @Nullable Object>> listRejectedThresholds(@PathVariable String name, Paging paging) {
        ModelDefinition model = learners.definition(name);
        return paging.slice(
                        learners.rejected(model.name()), message -> Long.toString(Long.MAX_VALUE - message.number()))
                .map(RejectedMessage::toDocument);
    }

    @PostMapping("/thresholds")
    Page<Map<String, @Nullable Object>> putInThresholds(@PathVariable String name, Paging paging, Body body) {
        ModelDefinition model = learners.definition(name);
        return obey(model, ThresholdRequests.fromOutside(model, Node.root(body.document())), paging);
    }

    @PostMapping("/pin")
    Page<Map<String, @Nullable Object>> pin(@PathVariable String name, Paging paging, Body body) {
        ModelDefinition model = learners.definition(name);
        return obey(model, ThresholdRequests.read(model, Verb.PIN, Node.root(body.document())), paging);
    }

    @PostMapping("/unpin")
    Page<Map<String, @Nullable Object>> unpin(@PathVariable String name, Paging paging, Body body) {
        ModelDefinition model = learners.definition(name);
        return obey(model, ThresholdRequests.read(model, Verb.UNPIN, Node.root(body.document())), paging);
    }

    @PostMapping("/rollback")
    Page<Map<String, @Nullable Object>> rollBack(@PathVariable String name, Paging paging, Body body) {
        ModelDefinition model = learners.definition(name);
        return obey(model, ThresholdRequests.read(model, Verb.ROLL_BACK, Node.root(body.document())), paging);
    }

    private Page<Map<String, @Nullable Object>> obey(ModelDefinition model, Instruction instruction, Paging paging) {
        return ThresholdPages.of(model, learners.instruct(model.name(), instruction), paging);
    }

    private static BiPredicate<String, String> wanted(
            ModelDefinition model, @Nullable String key, @Nullable String context) {
        String only = new Node(context, "context").ifPresent(node -> ThresholdRequests.context(model, node));
        return (itsKey, itsContext) ->
                (key == null || model.per().display(itsKey).equals(key)) && (only == null || only.equals(itsContext));
    }
}
