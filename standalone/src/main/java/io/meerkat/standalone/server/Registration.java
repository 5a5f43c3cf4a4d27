package io.meerkat.standalone.server;

import io.meerkat.engine.Warnings;
import io.meerkat.model.BadInputException;
import io.meerkat.model.catalog.Catalog;
import io.meerkat.model.catalog.Outcome;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.RuleDefinition;
import io.meerkat.model.message.LogRecord.DefinitionChange;
import io.meerkat.standalone.cli.CommandFailedException;
import io.meerkat.standalone.cli.Terminal;
import io.meerkat.support.definitions.Definitions;
import io.meerkat.support.messaging.Follower;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Registers some definitions, or none of them if any would be refused. */
final class Registration {
    private final List<Definition> definitions;
    private final Terminal terminal;

    /** Refuses at once what would be refused whatever is stored. */
    Registration(List<Definition> definitions, Terminal terminal) {
        this.definitions = definitions.stream()
                .sorted(Comparator.comparing(Definition::kind))
                .toList();
        this.terminal = terminal;
        rehearse(new Catalog());
    }

    void applyTo(Map<Kind, Definitions> owners) {
        if (definitions.isEmpty()) {
            return;
        }
        var catalog = new Catalog();
        owners.forEach((kind, owner) -> {
            awaitCaughtUp(owner.follower());
            owner.list(kind).forEach(catalog::restore);
        });
        List<Definition> changes = rehearse(catalog);
        owners.forEach((kind, owner) -> changes.stream()
                .filter(definition -> definition.kind() == kind)
                .forEach(definition -> register(definition, owner)));
        terminal.note("Definitions: %d new or changed, %d as they were."
                .formatted(changes.size(), definitions.size() - changes.size()));
        for (Definition definition : definitions) {
            if (definition instanceof RuleDefinition rule) {
                missing(rule, catalog).forEach(warning -> terminal.warn(title(rule) + ": " + warning));
            }
        }
    }

    /**
     * Applies the definitions to a copy of what is stored, and returns those that change it in an order that works. A
     * rule that is refused is tried again after the others, since one of them may undo the cycle that it would close.
     */
    private List<Definition> rehearse(Catalog catalog) {
        List<Definition> changes = new ArrayList<>();
        List<Definition> waiting = definitions;
        while (!waiting.isEmpty()) {
            List<Definition> refused = new ArrayList<>();
            String reason = "";
            for (Definition definition : waiting) {
                Outcome outcome = catalog.apply(DefinitionChange.put(definition.name(), definition));
                if (outcome instanceof Outcome.Refused refusal) {
                    refused.add(definition);
                    reason = title(definition) + ": " + refusal.problem().describe();
                } else if (!(outcome instanceof Outcome.Unchanged)) {
                    changes.add(definition);
                }
            }
            if (refused.size() == waiting.size()) {
                throw new BadInputException(reason + ". Nothing was registered");
            }
            waiting = refused;
        }
        return changes;
    }

    private void register(Definition definition, Definitions owner) {
        Outcome outcome = owner.put(definition, null).outcome();
        if (outcome instanceof Outcome.Refused refusal) {
            throw new CommandFailedException(
                    title(definition) + ": " + refusal.problem().describe());
        }
        if (outcome instanceof Outcome.Changed changed
                && changed.before().definition() instanceof RuleDefinition before
                && before.enabled()) {
            before.whyStateIsLost((RuleDefinition) definition)
                    .ifPresent(reason -> terminal.warn(
                            title(definition) + ": its runs were halted and its alarms cleared, because " + reason));
        }
    }

    private static List<String> missing(RuleDefinition rule, Catalog catalog) {
        List<String> warnings = new ArrayList<>(Warnings.missingDefinitions(rule, catalog));
        warnings.addAll(Warnings.missingActions(rule, catalog.list(Kind.ACTION)));
        return warnings;
    }

    private static void awaitCaughtUp(Follower follower) {
        while (!follower.awaitCaughtUp(Duration.ofSeconds(1))) {
            Follower.Status status = follower.status();
            if (status.reason() != null || Thread.currentThread().isInterrupted()) {
                throw new CommandFailedException("the stored definitions cannot be read: " + status.reason());
            }
        }
    }

    private static String title(Definition definition) {
        return definition.kind().spelling() + " '" + definition.name() + "'";
    }
}
