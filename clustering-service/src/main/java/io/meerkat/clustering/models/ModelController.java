package io.meerkat.clustering.models;

import io.meerkat.clustering.learners.Instruction;
import io.meerkat.clustering.learners.Learners;
import io.meerkat.formats.Limits;
import io.meerkat.formats.event.EventDecoder;
import io.meerkat.formats.input.InputDecoder;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.event.Reading;
import io.meerkat.replication.cluster.SiteClock;
import io.meerkat.replication.definitions.AppliedChange;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.service.definitions.DefinitionController;
import io.meerkat.web.Body;
import io.meerkat.web.Page;
import io.meerkat.web.Paging;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/models")
class ModelController extends DefinitionController {
    private final Definitions definitions;
    private final Learners learners;
    private final SiteClock clock;

    /** The answer to an upload: what became of it, and the first page of the fits that followed. */
    record Learned(
            int accepted,
            int skipped,
            List<String> warnings,
            List<Map<String, @Nullable Object>> items,
            @Nullable String next) {}

    ModelController(Definitions definitions, Learners learners, SiteClock clock) {
        super(definitions, Kind.MODEL);
        this.definitions = definitions;
        this.learners = learners;
        this.clock = clock;
    }

    @Override
    protected void check(Definition definition) {
        learners.restateIfUnchanged(definition);
    }

    @Override
    protected Map<String, ?> describeWrite(AppliedChange applied) {
        learners.awaitChange(applied);
        return Map.of();
    }

    @PostMapping("/{name}/history")
    Learned uploadHistory(
            @PathVariable String name,
            @RequestParam(required = false) @Nullable String input,
            Paging paging,
            Body body) {
        // The input may have been registered a moment ago, at the receiver.
        learners.awaitDefinitions();
        ModelDefinition model = learners.definition(name);
        List<Reading> readings = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        Limits limits = body.limits().forReaders();
        if (input == null) {
            EventDecoder.decode(body.stream(), limits, body.holding(readings::add));
        } else {
            var decoder = new InputDecoder(
                    (InputDefinition) definitions.get(Kind.INPUT, input).definition(), limits);
            warnings.addAll(decoder.decode(body.payload(null, clock.now()), body.holding(readings::add))
                    .warnings());
        }
        long now = clock.now();
        var usable = new UsableHistory(model, readings, now);
        warnings.addAll(usable.warnings());
        var fits = ThresholdPages.of(model, learners.learnFrom(name, usable.readings(), now), paging);
        int accepted = usable.readings().size();
        return new Learned(accepted, readings.size() - accepted, warnings, fits.items(), fits.next());
    }

    @PostMapping("/{name}/retrain")
    Page<Map<String, @Nullable Object>> retrain(@PathVariable String name, Paging paging) {
        ModelDefinition model = learners.definition(name);
        return ThresholdPages.of(model, learners.instruct(name, Instruction.FIT), paging);
    }
}
