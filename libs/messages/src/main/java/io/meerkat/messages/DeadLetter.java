package io.meerkat.messages;

import java.util.Comparator;

/**
 * A composite event that a sink has moved past without delivering it.
 *
 * @param incarnation that of the sink
 * @param mark the composite event's place in history
 * @param failure the last failure to deliver it
 * @param turn counts the changes of its phase, so that a late or repeated message cannot undo a newer one
 */
public record DeadLetter(
        String sink,
        String incarnation,
        HistoryPosition mark,
        SinkState.Failure failure,
        int attempts,
        Phase phase,
        int turn) {
    private static final Comparator<DeadLetter> ORDER =
            Comparator.comparingInt(DeadLetter::turn).thenComparing(DeadLetter::phase);

    /** Stored and sent by name. Of two changes with the same turn, the one to the later constant wins. */
    public enum Phase {
        DEAD,
        /** A person has asked for it to be sent again. */
        RESENDING,
        /** It was delivered or discarded. */
        GONE
    }

    /** For the composite event at which the sink is failing. */
    public static DeadLetter of(SinkState sink, HistoryPosition mark, SinkState.Failure failure) {
        return new DeadLetter(sink.name(), sink.incarnation(), mark, failure, sink.failures(), Phase.DEAD, 0);
    }

    public DeadLetter turning(Phase next) {
        return new DeadLetter(sink, incarnation, mark, failure, attempts, next, turn + 1);
    }

    public DeadLetter failing(SinkState.Failure again) {
        return new DeadLetter(sink, incarnation, mark, again, attempts + 1, Phase.DEAD, turn + 1);
    }

    public boolean supersedes(DeadLetter other) {
        return ORDER.compare(this, other) > 0;
    }
}
