package io.meerkat.decider.rules;

import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.rule.Diagram;
import io.meerkat.model.definition.Kind;
import io.meerkat.support.definitions.Definitions;
import io.meerkat.support.web.ApiException;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "rules")
class AutomatonController {
    private final Definitions definitions;
    private final Decider decider;

    AutomatonController(@Qualifier("deciderDefinitions") Definitions definitions, Decider decider) {
        this.definitions = definitions;
        this.decider = decider;
    }

    @GetMapping("/api/v1/rules/{name}/automaton")
    @Operation(
            summary = "Show a rule's automaton, with the open runs in each state",
            description =
                    "For a condition or a silence, the states are those of an alarm's life, and keys are counted.")
    Diagram getAutomaton(
            @PathVariable String name,
            @Parameter(description = "Counts only this key") @RequestParam(required = false) @Nullable String key) {
        Optional<Diagram> diagram = decider.inspect(engine -> engine.diagram(name, key));
        definitions.get(Kind.RULE, name);
        return diagram.orElseThrow(
                () -> ApiException.unavailable("the decider has not reached that rule in the log yet"));
    }
}
