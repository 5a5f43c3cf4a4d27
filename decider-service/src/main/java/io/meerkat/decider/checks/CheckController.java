package io.meerkat.decider.checks;

import io.meerkat.backtest.ChartedField;
import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.InputWarnings;
import io.meerkat.engine.Inspector;
import io.meerkat.engine.Warnings;
import io.meerkat.engine.rule.Diagram;
import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.formats.definition.DefinitionPlaces;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.catalog.Catalog;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.messages.catalog.RouteWarnings;
import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.CalendarWarnings;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.InputDefinition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.ModelDefinition;
import io.meerkat.model.definition.RouteDefinition;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.enrichment.Enrichment;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.service.definitions.DefinitionDocument;
import io.meerkat.web.Body;
import io.meerkat.web.NotAudited;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Lets an editor show errors as they are typed. It changes nothing, and writes nothing to the log. */
@RestController
class CheckController {
    /** Rules are compared with one another, which takes long for thousands. */
    private static final int MOST_DEFINITIONS = 200;

    /**
     * Valid definitions.
     *
     * @param definitions as JSON, in the order given
     * @param automata by the name of each rule
     * @param fields what the rules' conditions read
     * @param warnings what looks mistaken
     */
    record Check(
            List<DefinitionDocument> definitions,
            Map<String, Diagram> automata,
            List<ReadField> fields,
            List<String> warnings) {}

    /**
     * A field that a rule reads.
     *
     * @param type the type of its events
     * @param field its name, or a path such as {@code probe.celsius}
     * @param levels the constants that it is compared with
     */
    record ReadField(String type, String field, List<Double> levels) {}

    private final Definitions definitions;
    private final Decider decider;

    CheckController(Definitions definitions, Decider decider) {
        this.definitions = definitions;
        this.decider = decider;
    }

    /**
     * Check definitions without registering them. The body is a file of up to 200 definitions of any kinds: one alone,
     * a list, or YAML documents with {@code ---} between them. An error names its line, and rules are compared with
     * the events that have been seen.
     *
     * <p>The example misspells {@code celsius}, and the answer warns of it.
     */
    @RequestBody(
            content =
                    @Content(
                            mediaType = "application/yaml",
                            array = @ArraySchema(schema = @Schema(implementation = DefinitionDocument.class)),
                            examples =
                                    @ExampleObject(
                                            name = "misspelt",
                                            summary = "A rule that would never fire",
                                            value = """
            - kind: rule
              name: freezer-cold
              type: temperature
              when: celcius < -30
            """)))
    @ApiResponse(responseCode = "200", description = "They are valid.")
    @ApiResponse(responseCode = "400", description = "One is not valid, or there are too many.")
    @NotAudited
    @PostMapping("/api/v1/checks")
    Check checkDefinitions(Body body) {
        var places = new DefinitionPlaces();
        List<Definition> given = DefinitionFiles.read(
                body.documentBytes(), body.limits().forReaders(), body.limits().forDefinitions(), places);
        if (given.size() > MOST_DEFINITIONS) {
            throw new BadInputException(
                    "there are " + given.size() + " definitions; check up to " + MOST_DEFINITIONS + " at once");
        }
        Catalog catalog = withThoseInForce(given);
        // A rule that comes with an input is for events that have yet to arrive.
        boolean comesWithInput = given.stream().anyMatch(definition -> definition.kind() == Kind.INPUT);
        Map<String, Diagram> automata = new LinkedHashMap<>();
        List<String> warnings = new ArrayList<>();
        for (Definition definition : given) {
            CalendarWarnings.of(definition, catalog.calendar())
                    .forEach(warning ->
                            warnings.add(definition.kind().spelling() + " '" + definition.name() + "': " + warning));
            if (definition instanceof RuleDefinition rule) {
                automata.put(rule.name(), Inspector.diagram(rule));
                Stream.of(
                                comesWithInput
                                        ? Warnings.missingDefinitions(rule, catalog)
                                        : decider.glance(engine -> engine.warnings(rule, catalog)),
                                Warnings.missingActions(rule, catalog.list(Kind.ACTION)),
                                InputWarnings.of(rule, comesWithInput ? given : definitions.knownInputs()))
                        .flatMap(List::stream)
                        .forEach(warning -> warnings.add("rule '" + rule.name() + "': " + warning));
            } else if (definition instanceof RouteDefinition route) {
                Stream.concat(
                                RouteWarnings.of(
                                        (RouteDefinition) route.at(catalog.calendar()), catalog.list(Kind.ACTION))
                                        .stream(),
                                decider.glance(engine -> engine.warnings(route, catalog)).stream())
                        .forEach(warning -> warnings.add("route '" + route.name() + "': " + warning));
            } else if (Enrichment.KINDS.contains(definition.kind())) {
                decider.glance(engine -> engine.warnings(definition, catalog.enrichment()))
                        .forEach(warning -> warnings.add(
                                definition.kind().spelling() + " '" + definition.name() + "': " + warning));
            } else if (definition instanceof InputDefinition input) {
                warnIfUnread(input, given).ifPresent(warnings::add);
            }
        }
        return new Check(
                given.stream()
                        .map(Definition::document)
                        .map(DefinitionDocument::new)
                        .toList(),
                automata,
                ChartedField.of(given).stream()
                        .map(read -> new ReadField(read.type(), read.path().text(), List.copyOf(read.levels())))
                        .toList(),
                warnings.stream().map(places::locate).toList());
    }

    private static Optional<String> warnIfUnread(InputDefinition input, List<Definition> given) {
        Set<String> read = new TreeSet<>();
        for (Definition definition : given) {
            if (definition instanceof RuleDefinition rule) {
                read.addAll(rule.types());
            } else if (definition instanceof ModelDefinition model) {
                read.add(model.type());
            }
        }
        String type = input.type().text();
        return read.isEmpty() || read.contains(type) || type.contains("{")
                ? Optional.empty()
                : Optional.of("input '" + input.name() + "': its events have the type " + type
                        + ", but the definitions here read " + String.join(", ", read));
    }

    private Catalog withThoseInForce(List<Definition> given) {
        Catalog catalog = definitions.copyOf(DryRuns.IN_CATALOG);
        for (Definition definition : given) {
            if (catalog.apply(LogRecord.DefinitionChange.put("", definition)) instanceof Outcome.Refused refused) {
                throw new BadInputException(definition.kind().spelling() + " '" + definition.name() + "': "
                        + refused.problem().describe());
            }
        }
        return catalog;
    }
}
