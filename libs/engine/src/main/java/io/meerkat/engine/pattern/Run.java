package io.meerkat.engine.pattern;

import io.meerkat.engine.context.Binding;
import io.meerkat.engine.context.UsedThreshold;
import io.meerkat.model.event.Event;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A partial match: its newest node in the match buffer, and the ways in which it can still go on. */
sealed class Run extends Binding {
    /** The order in which matches that complete together are taken. */
    static final Comparator<Run> PRECEDENCE =
            Comparator.comparingLong(Run::start).thenComparing(Run::compareBindings);

    /** The steps that may still take its next event. */
    int edges;

    /** Whether no event has arrived since the run's last one. */
    boolean fresh = true;

    /** Whether the run has all its events, and waits only for the negated steps at the pattern's end. */
    boolean pending;

    /** Set only while the nodes of the match buffer are being counted. */
    boolean counted;

    /**
     * A node that follows another, or that has read thresholds. It is a subclass because a trend rule has thousands of
     * nodes that do neither, and each of those is 16 bytes smaller.
     */
    private static final class Linked extends Run {
        private final int count;
        private final @Nullable Binding previous;
        private final Binding first;
        private final List<UsedThreshold> thresholds;

        Linked(
                Event event,
                long time,
                long ordinal,
                int step,
                @Nullable Binding previous,
                List<UsedThreshold> thresholds) {
            super(event, time, ordinal, step);
            this.count = previous != null && previous.step() == step ? previous.count() + 1 : 1;
            this.previous = previous;
            this.first = previous == null ? this : previous.first();
            this.thresholds = thresholds;
        }

        @Override
        public int count() {
            return count;
        }

        @Override
        public @Nullable Binding previous() {
            return previous;
        }

        @Override
        public Binding first() {
            return first;
        }

        @Override
        public List<UsedThreshold> thresholds() {
            return thresholds;
        }

        @Override
        long bytes() {
            return super.bytes() + 16 + 48L * thresholds.size();
        }
    }

    private Run(Event event, long time, long ordinal, int step) {
        super(event, time, ordinal, step);
    }

    static Run of(
            Event event,
            long time,
            long ordinal,
            int step,
            @Nullable Binding previous,
            List<UsedThreshold> thresholds) {
        return previous == null && thresholds.isEmpty()
                ? new Run(event, time, ordinal, step)
                : new Linked(event, time, ordinal, step, previous, thresholds);
    }

    @Override
    public int count() {
        return 1;
    }

    @Override
    public @Nullable Binding previous() {
        return null;
    }

    @Override
    public Binding first() {
        return this;
    }

    @Override
    public List<UsedThreshold> thresholds() {
        return List.of();
    }

    /** Returns the ordinal of the run's first event. */
    long start() {
        return first().ordinal();
    }

    /** Returns the node's size, with its place in a queue and without its event. */
    long bytes() {
        return 46;
    }

    boolean isOpen() {
        return edges != 0 || pending;
    }

    /**
     * Orders runs with more events first. Between equally long runs, the first event that differs decides, and then the
     * first step that differs. The earlier one wins.
     */
    private static int compareBindings(Run one, Run other) {
        int byEvent = 0;
        int byStep = 0;
        Binding a = one;
        Binding b = other;
        // Walking backwards, the last difference that is met is the first in the match.
        for (; a != null && b != null; a = a.previous(), b = b.previous()) {
            byEvent = a.ordinal() == b.ordinal() ? byEvent : Long.compare(a.ordinal(), b.ordinal());
            byStep = a.step() == b.step() ? byStep : Integer.compare(a.step(), b.step());
        }
        return a != null ? -1 : b != null ? 1 : byEvent != 0 ? byEvent : byStep;
    }
}
