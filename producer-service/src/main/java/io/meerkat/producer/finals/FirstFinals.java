package io.meerkat.producer.finals;

import io.meerkat.model.message.Position;
import io.meerkat.model.message.Signal;
import java.util.Optional;

/**
 * Tells the first of each FINAL from its repeats. A decider that restarts repeats them at the same positions; one that
 * has lost its data may number the log's epochs differently, and then only the composite event's id shows a repeat.
 */
final class FirstFinals {
    /** What must outlive the process. */
    interface Memory {
        Optional<Position> highWater(long epoch);

        void raise(Position highWater);

        /** False if the id was known already. */
        boolean remember(String compositeId, long now);
    }

    private final Memory memory;

    FirstFinals(Memory memory) {
        this.memory = memory;
    }

    boolean admit(Signal.Final signal, long now) {
        Position position = signal.position();
        // A mark for each epoch: with one for all, a decider that came back with a lower epoch would be ignored for
        // good.
        if (memory.highWater(position.epoch())
                .filter(mark -> position.compareTo(mark) <= 0)
                .isPresent()) {
            return false;
        }
        memory.raise(position);
        return memory.remember(signal.composite().id(), now);
    }
}
