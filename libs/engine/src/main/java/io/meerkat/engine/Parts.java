package io.meerkat.engine;

import io.meerkat.engine.dispatch.Dispatcher;
import io.meerkat.engine.dispatch.Partitions;
import io.meerkat.engine.memory.Governor;
import io.meerkat.engine.rule.Moment;
import io.meerkat.engine.rulebook.Commands;
import io.meerkat.engine.rulebook.ReportedTroubles;
import io.meerkat.engine.rulebook.Rulebook;
import io.meerkat.engine.traffic.Outcomes;
import io.meerkat.engine.traffic.Traffic;
import io.meerkat.model.event.Retries;
import io.meerkat.model.sequence.Sequencer;

/** All that an engine is made of, for the classes that snapshot it and answer questions about it. */
final class Parts {
    final Timeline timeline = new Timeline();
    final Sequencer sequencer = new Sequencer();
    final Outcomes outcomes = new Outcomes();
    final Retries retries = new Retries();
    final Screening screening = new Screening();
    final Moment moment;
    final Partitions partitions;
    final Traffic traffic;
    final Dispatcher dispatcher;
    final Rulebook rulebook;
    final Commands commands;
    final Governor governor;
    final ReportedTroubles reported;

    Parts(Moment moment) {
        this.moment = moment;
        partitions = new Partitions(moment);
        traffic = new Traffic(partitions.sources(), moment.meter());
        dispatcher = new Dispatcher(moment, partitions);
        rulebook = new Rulebook(moment, partitions, dispatcher);
        commands = new Commands(moment, rulebook, partitions, dispatcher);
        governor = new Governor(moment, partitions, dispatcher, rulebook, traffic, retries);
        reported = new ReportedTroubles(moment.troubles());
    }

    /** Sets the present to an elapsed time no later than the timeline's. */
    void standAt(long elapsed) {
        long wall = timeline.wall() - (timeline.now() - elapsed);
        moment.set(elapsed, wall, moment.isLive() ? timeline.wall() : wall);
    }
}
