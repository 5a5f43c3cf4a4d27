package io.meerkat.engine.rulebook;

import io.meerkat.engine.alarm.AlarmHandler;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Signal;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.model.definition.RouteDefinition;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Applies changes of routes, and tells the producers what those mean for the alarms that are active. */
record RouteChanges(EvaluationContext context, Rulebook rulebook) {
    void apply(LogRecord.DefinitionChange change) {
        Outcome outcome = rulebook.catalog().apply(change);
        if (outcome instanceof Outcome.Created created) {
            define((RouteDefinition) created.now().definition());
        } else if (outcome instanceof Outcome.Changed changed) {
            define((RouteDefinition) changed.now().definition());
        } else if (outcome instanceof Outcome.Deleted) {
            context.cancelActions(RouteDefinition.AS_RULE_PREFIX + change.name(), null, Signal.Cancel.Reason.DELETED);
            context.routes().remove(change.name());
        } else if (change.restated() != null) {
            // The log has lost its tail, perhaps with a mute that the producers have heard of and that will never end.
            alarms().forEach(AlarmHandler::restateToRoutes);
        }
    }

    void define(RouteDefinition route) {
        Predicate<String> concerns = context.routes().define(route);
        alarms().filter(handler -> concerns.test(handler.rule().name()))
                .forEach(handler -> handler.tellStanding(route.name()));
    }

    private Stream<AlarmHandler> alarms() {
        return RuleHandler.only(AlarmHandler.class, rulebook.allHandlers().toList());
    }
}
