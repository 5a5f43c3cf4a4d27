package io.meerkat.engine;

import io.meerkat.engine.dispatch.EventDispatcher;
import io.meerkat.engine.dispatch.Partitions;
import io.meerkat.engine.memory.BudgetEnforcer;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rulebook.Inhibitions;
import io.meerkat.engine.rulebook.Muting;
import io.meerkat.engine.rulebook.OperatorCommands;
import io.meerkat.engine.rulebook.ReportedTroubles;
import io.meerkat.engine.rulebook.Rulebook;
import io.meerkat.engine.shard.SiteRoles;
import io.meerkat.engine.traffic.CountedOutcomes;
import io.meerkat.engine.traffic.Traffic;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.event.DuplicateEvents;
import io.meerkat.sequencer.Sequencer;

/**
 * The components of an engine, wired together. The engine, its snapshots and its inspector all reach them through this.
 */
final class EngineState {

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
    final Muting muting;
    final Inhibitions inhibitions;
    final BudgetEnforcer enforcer;
    final ReportedTroubles reportedTroubles;
    final SiteRoles roles;

    /** Whether the log has given a time yet. */
    boolean started;

    /** The elapsed time and the receiver's clock at the sequencer's last release, or in a replay at the last event. */
    long now;

    long wall;

    EngineState(EvaluationContext context) {
        this.context = context;
        partitions = new Partitions(context);
        traffic = new Traffic(partitions.sources(), context.meter());
        dispatcher = new EventDispatcher(context, partitions);
        rulebook = new Rulebook(context, partitions, dispatcher);
        commands = new OperatorCommands(rulebook, partitions, dispatcher);
        muting = new Muting(context, rulebook, partitions, dispatcher);
        inhibitions = new Inhibitions(rulebook, dispatcher);
        context.setInhibition(inhibitions);
        enforcer = new BudgetEnforcer(context, partitions, dispatcher, rulebook, traffic, duplicates);
        reportedTroubles = new ReportedTroubles(context.troubles());
        roles = new SiteRoles(new SiteRoles.Parts(
                context, rulebook, partitions, dispatcher, duplicates, this::execute, muting::asCommands));
    }

    /** Sets the time that rules see to an elapsed time no later than {@link #now}, such as that of a deadline. */
    void evaluateAt(long elapsed) {
        long wallThen = wall - (now - elapsed);
        context.setTime(elapsed, wallThen, context.isLive() ? wall : wallThen);
    }

    /** Carries out a command, and returns how many alarms, keys or rules it has affected. */
    int execute(LogRecord.Command command) {
        if (command instanceof LogRecord.Acknowledge acknowledge) {
            return commands.acknowledge(acknowledge);
        }
        if (command instanceof LogRecord.Mute mute) {
            return muting.mute(mute);
        }
        if (command instanceof LogRecord.MuteValue mute) {
            return muting.mute(mute);
        }
        if (command instanceof LogRecord.Budget budget) {
            context.meter().setLimits(budget);
            return 1;
        }
        LogRecord.Retire retire = (LogRecord.Retire) command;
        if (retire.rule() != null) {
            return commands.retireKey(retire.rule(), retire.key());
        }
        traffic.forget(retire.key());
        int baselines = context.normals().retire(retire.key());
        return Math.max(commands.retireSource(retire.key()), Math.min(1, baselines));
    }

    void advanceTo(long elapsed, long wallClock) {
        started = true;
        now = elapsed;
        wall = wallClock;
    }
}
