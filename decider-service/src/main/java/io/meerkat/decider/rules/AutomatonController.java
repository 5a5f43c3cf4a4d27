package io.meerkat.decider.rules;

import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.rule.Diagram;
import io.meerkat.model.definition.Kind;
import io.meerkat.support.definitions.Definitions;
import io.meerkat.support.web.ApiException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class AutomatonController {
    private final Definitions definitions;
    private final Decider decider;

    AutomatonController(@Qualifier("deciderDefinitions") Definitions definitions, Decider decider) {
        this.definitions = definitions;
        this.decider = decider;
    }

    @GetMapping("/api/v1/rules/{name}/automaton")
    Diagram getAutomaton(@PathVariable String name, @RequestParam(required = false) @Nullable String key) {
        Optional<Diagram> diagram = decider.inspect(engine -> engine.diagram(name, key));
        definitions.get(Kind.RULE, name);
        return diagram.orElseThrow(
                () -> ApiException.unavailable("the decider has not reached that rule in the log yet"));
    }
}
