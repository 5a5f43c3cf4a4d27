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

/** All that an engine is made of, for the classes that snapshot it and answer questions about it. */
final class EngineState {
    final Timeline timeline = new Timeline();
    final Sequencer sequencer = new Sequencer();
    final CountedOutcomes outcomes = new CountedOutcomes();
    final DuplicateEvents retries = new DuplicateEvents();
    final InvalidRecordCounts screening = new InvalidRecordCounts();
    final EvaluationContext moment;
    final Partitions partitions;
    final Traffic traffic;
    final EventDispatcher dispatcher;
    final Rulebook rulebook;
    final OperatorCommands commands;
    final BudgetEnforcer governor;
    final ReportedTroubles reported;

    EngineState(EvaluationContext moment) {
        this.moment = moment;
        partitions = new Partitions(moment);
        traffic = new Traffic(partitions.sources(), moment.meter());
        dispatcher = new EventDispatcher(moment, partitions);
        rulebook = new Rulebook(moment, partitions, dispatcher);
        commands = new OperatorCommands(moment, rulebook, partitions, dispatcher);
        governor = new BudgetEnforcer(moment, partitions, dispatcher, rulebook, traffic, retries);
        reported = new ReportedTroubles(moment.troubles());
    }

    /** Sets the present to an elapsed time no later than the timeline's. */
    void standAt(long elapsed) {
        long wall = timeline.wall() - (timeline.now() - elapsed);
        moment.set(elapsed, wall, moment.isLive() ? timeline.wall() : wall);
    }
}
