package io.meerkat.engine;

import io.meerkat.engine.dispatch.EventDispatcher;
import io.meerkat.engine.dispatch.Partitions;
import io.meerkat.engine.memory.BudgetEnforcer;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rulebook.OperatorCommands;
import io.meerkat.engine.rulebook.ReportedTroubles;
import io.meerkat.engine.rulebook.Rulebook;
import io.meerkat.engine.traffic.CountedOutcomes;
import io.meerkat.engine.traffic.Traffic;
import io.meerkat.model.event.DuplicateEvents;
import io.meerkat.sequencer.Sequencer;

/**
 * The components of an engine, wired together. The engine, its snapshots and its inspector all reach them through this.
 */
final class EngineState {
    final Timeline timeline = new Timeline();
    final Sequencer sequencer = new Sequencer();
    final CountedOutcomes outcomes = new CountedOutcomes();
    final DuplicateEvents duplicates = new DuplicateEvents();
    final InvalidRecordCounts invalidRecords = new InvalidRecordCounts();
    final EvaluationContext context;
    final Partitions partitions;
    final Traffic traffic;
    final EventDispatcher dispatcher;
    final Rulebook rulebook;
    final OperatorCommands commands;
    final BudgetEnforcer enforcer;
    final ReportedTroubles reportedTroubles;

    EngineState(EvaluationContext context) {
        this.context = context;
        partitions = new Partitions(context);
        traffic = new Traffic(partitions.sources(), context.meter());
        dispatcher = new EventDispatcher(context, partitions);
        rulebook = new Rulebook(context, partitions, dispatcher);
        commands = new OperatorCommands(context, rulebook, partitions, dispatcher);
        enforcer = new BudgetEnforcer(context, partitions, dispatcher, rulebook, traffic, duplicates);
        reportedTroubles = new ReportedTroubles(context.troubles());
    }

    /** Sets the time that rules see to an elapsed time, which is no later than the timeline's. */
    void moveTo(long elapsed) {
        long wall = timeline.wall() - (timeline.now() - elapsed);
        context.setTime(elapsed, wall, context.isLive() ? timeline.wall() : wall);
    }
}
