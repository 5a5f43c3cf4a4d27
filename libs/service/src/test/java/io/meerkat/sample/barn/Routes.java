package io.meerkat.sample.barn;

import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.AppliedChange;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.service.definitions.DefinitionController;
import io.meerkat.service.definitions.RegisteredDefinition;
import java.util.List;
import java.util.Map;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/rules")
class Routes extends DefinitionController {
    private final Tallies tallies;

    Routes(Definitions definitions, Tallies tallies) {
        super(definitions, Kind.RULE);
        this.tallies = tallies;
    }

    @GetMapping("/{name}/tally")
    Map<String, Integer> tally(@PathVariable String name) {
        return Map.of("total", tallies.total(name));
    }

    @Override
    protected void check(Definition definition) {
        if (definition.name().equals("taken")) {
            throw new BadInputException("name", "the barn keeps this one");
        }
    }

    @Override
    protected RegisteredDefinition afterWrite(AppliedChange applied, RegisteredDefinition answer) {
        return answer.with(
                new RegisteredDefinition.StateChange(
                        applied.outcome().getClass().getSimpleName(), "kept"),
                List.of());
    }
}
