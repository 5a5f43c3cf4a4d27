package io.meerkat.clustering.models;

import io.meerkat.clustering.learners.CurrentFit;
import io.meerkat.clustering.learners.Learners;
import io.meerkat.formats.event.EventDecoder;
import io.meerkat.formats.input.InputDecoder;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.event.Reading;
import io.meerkat.support.definitions.Applied;
import io.meerkat.support.definitions.DefinitionController;
import io.meerkat.support.definitions.Definitions;
import io.meerkat.support.web.Body;
import io.meerkat.support.web.Page;
import io.meerkat.support.web.Paging;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.web.bind.annotation.GetMapping;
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

    /** The answer to an upload: what became of it, and the first page of the fits that followed. */
    record Learned(
            int accepted,
            int skipped,
            List<String> warnings,
            List<Map<String, @Nullable Object>> items,
            @Nullable String next) {}

    ModelController(@Qualifier("clusteringDefinitions") Definitions definitions, Learners learners) {
        super(definitions, Kind.MODEL);
        this.definitions = definitions;
        this.learners = learners;
    }

    @Override
    protected Map<String, ?> describeWrite(Applied applied) {
        learners.awaitChange(applied);
        return Map.of();
    }

    @GetMapping("/{name}/thresholds")
    @Operation(summary = "List the latest fit of each key and context", description = """
            `thresholds` is what the fit proposes. `inForce` is what the deciders use: that of the last accepted fit, \
            or empty. `reason` says why the fit was made, and `verdict` why it has its `status`.""")
    @ApiResponse(responseCode = "200", description = "The fits, by key and then in the model's order of contexts")
    @ApiResponse(responseCode = "400", description = "The model has no such context")
    @ApiResponse(responseCode = "404", description = "There is no model of that name")
    @ApiResponse(responseCode = "503", description = "The service is still catching up with the log")
    Page<Map<String, @Nullable Object>> listThresholds(
            @PathVariable String name,
            @Parameter(description = "Only this key") @RequestParam(required = false) @Nullable String key,
            @Parameter(description = "Only this context") @RequestParam(required = false) @Nullable String context,
            Paging paging) {
        ModelDefinition model = model(name);
        List<String> contexts = contextsOf(model);
        if (context != null && !contexts.contains(context)) {
            throw new BadInputException(
                    "context", "the model has no context '" + context + "'; it has " + String.join(", ", contexts));
        }
        List<CurrentFit> fits = learners.fits(name).stream()
                .filter(current -> key == null || current.fit().displayKey().equals(key))
                .filter(current -> context == null || current.fit().context().equals(context))
                .toList();
        return page(model, fits, paging);
    }

    @PostMapping("/{name}/history")
    @Operation(summary = "Learn from past readings, which fire no rule", description = """
            Adds the readings to the model's samples and fits it. A reading that is already held counts once, so an \
            upload can be repeated. `next` continues at `/thresholds`.""")
    @RequestBody(
            required = true,
            description = "Events as JSON or JSON Lines, or with `input` any format that the input reads",
            content = {
                @Content(mediaType = "application/json", schema = @Schema(type = "array")),
                @Content(mediaType = "text/csv", schema = @Schema(type = "string"))
            })
    @ApiResponse(responseCode = "200", description = "The model is fitted, and its thresholds are in force")
    @ApiResponse(responseCode = "400", description = "The body cannot be read or does not suit the model; none is used")
    @ApiResponse(responseCode = "404", description = "There is no such model or input")
    @ApiResponse(responseCode = "413", description = "The body is too large; send it in parts")
    @ApiResponse(responseCode = "503", description = "The broker is away; repeating the upload is safe")
    Learned uploadHistory(
            @PathVariable String name,
            @Parameter(description = "The input to read the body through") @RequestParam(required = false) @Nullable
                    String input,
            Paging paging,
            Body body) {
        // The input may have been registered a moment ago, at the receiver.
        learners.awaitDefinitions();
        ModelDefinition model = model(name);
        List<Reading> readings = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        if (input == null) {
            readings.addAll(EventDecoder.decode(body.bytes()));
        } else {
            var decoder = new InputDecoder(
                    (InputDefinition) definitions.get(Kind.INPUT, input).definition());
            warnings.addAll(decoder.decode(body.stream(), readings::add).warnings());
        }
        long now = System.currentTimeMillis();
        var usable = new UsableHistory(model, readings, now);
        warnings.addAll(usable.warnings());
        var fits = page(model, learners.learnFrom(name, usable.readings(), now), paging);
        int accepted = usable.readings().size();
        return new Learned(accepted, readings.size() - accepted, warnings, fits.items(), fits.next());
    }

    @PostMapping("/{name}/retrain")
    @Operation(summary = "Fit every key and context now", description = """
            Answers once the thresholds are in the log, so every event accepted afterwards meets them. `next` \
            continues at `/thresholds`.""")
    @ApiResponse(responseCode = "200", description = "The new fits")
    @ApiResponse(responseCode = "404", description = "There is no model of that name")
    @ApiResponse(responseCode = "503", description = "The broker is away")
    Page<Map<String, @Nullable Object>> retrain(@PathVariable String name, Paging paging) {
        ModelDefinition model = model(name);
        return page(model, learners.retrain(name), paging);
    }

    private ModelDefinition model(String name) {
        return (ModelDefinition) definitions.get(Kind.MODEL, name).definition();
    }

    private static List<String> contextsOf(ModelDefinition model) {
        return model.contexts().stream().map(ModelDefinition.Context::name).toList();
    }

    private static Page<Map<String, @Nullable Object>> page(
            ModelDefinition model, List<CurrentFit> fits, Paging paging) {
        List<String> contexts = contextsOf(model);
        // The character between the two sorts before any other, and the second is a number of fixed width.
        return paging.slice(
                        fits,
                        current -> current.fit().key()
                                + '\0'
                                + (1_000_001 + contexts.indexOf(current.fit().context())))
                .map(current -> show(model, current));
    }

    private static Map<String, @Nullable Object> show(ModelDefinition model, CurrentFit current) {
        Map<String, @Nullable Object> document = current.fit().toDocument();
        document.put("inForce", current.inForce());
        if (current.inForce().isEmpty() && !model.fallback().isEmpty()) {
            document.put("fallback", model.fallback());
        }
        return document;
    }
}
