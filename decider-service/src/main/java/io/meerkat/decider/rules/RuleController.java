package io.meerkat.decider.rules;

import static java.util.Objects.requireNonNull;

import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.Warnings;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.messages.catalog.Registered;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.replication.definitions.AppliedChange;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.service.definitions.DefinitionController;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Registers rules, and says what a change did to their state. */
@RestController
@RequestMapping("/api/v1/rules")
class RuleController extends DefinitionController {
    private final Definitions definitions;
    private final Decider decider;

    RuleController(Definitions definitions, Decider decider) {
        super(definitions, Kind.RULE);
        this.definitions = definitions;
        this.decider = decider;
    }

    @PostMapping("/{name}/rollback")
    ResponseEntity<Map<String, @Nullable Object>> rollBack(
            @PathVariable String name, @RequestParam(required = false) @Nullable Integer version) {
        Registered current = definitions.get(Kind.RULE, name);
        Map<String, @Nullable Object> document =
                getDefinitionVersion(name, version != null ? version : current.version() - 1);
        document.remove("version");
        AppliedChange applied = definitions.put(Definition.parseAccepted(document), null);
        if (applied.outcome() instanceof Outcome.Refused refused) {
            throw refused.problem().toException();
        }
        ResponseEntity<Map<String, @Nullable Object>> now = getDefinition(name);
        requireNonNull(now.getBody()).putAll(describeWrite(applied));
        return now;
    }

    @Override
    protected Map<String, ?> describeWrite(AppliedChange applied) {
        RuleDefinition rule =
                (RuleDefinition) Definition.parseAccepted(applied.change().document());
        List<String> warnings = new ArrayList<>(decider.inspectAfter(applied, engine -> engine.warnings(rule)));
        warnings.addAll(Warnings.missingActions(rule, definitions.list(Kind.ACTION)));
        return new TreeMap<>(Map.of("change", change(applied.outcome(), rule), "warnings", warnings));
    }

    private static Map<String, String> change(Outcome outcome, RuleDefinition rule) {
        if (outcome instanceof Outcome.Changed changed) {
            RuleDefinition before = (RuleDefinition) changed.before().definition();
            if (!before.enabled()) {
                return change("new", "the rule was disabled, so it had no state");
            }
            return before.whyStateIsLost(rule)
                    .map(reason -> change("reset", "runs were halted and alarms cleared, because " + reason))
                    .orElse(change(
                            "kept",
                            "runs, timers and alarms were kept"
                                    + (rule.form() instanceof RuleForm.Condition
                                            ? ", and the last values were judged again"
                                            : "; the change applies from the next evaluation")));
        }
        return outcome instanceof Outcome.Created
                ? change("new", "the rule is new")
                : change("kept", "the rule was the same");
    }

    private static Map<String, String> change(String state, String detail) {
        return new TreeMap<>(Map.of("state", state, "detail", detail));
    }
}
