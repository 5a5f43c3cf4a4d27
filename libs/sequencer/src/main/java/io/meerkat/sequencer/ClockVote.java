package io.meerkat.sequencer;

import io.meerkat.model.event.Reading;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;

/** Chooses whose wall clock a site goes by. Whoever hears the same receivers makes the same choice. */
public final class ClockVote {
    /** Less than this between two clocks is drift or delay on the way, not disagreement. */
    public static final long AGREEMENT_MILLIS = 2_000;

    /** A receiver's wall clock and age, as they are at the moment of the vote. */
    public record Voter(String id, long wall, long uptime) {}

    private ClockVote() {}

    /**
     * A clock from before 2000 has never been set, and loses to any that has. Then the one that most agree with wins,
     * and then the oldest process, so that a newcomer alone moves nobody's time.
     */
    public static Optional<Voter> winner(Collection<Voter> voters) {
        return voters.stream()
                .max(Comparator.comparing((Voter voter) -> voter.wall() >= Reading.EARLIEST_TRUSTED)
                        .thenComparingLong(voter -> voters.stream()
                                .filter(other -> Math.abs(other.wall() - voter.wall()) < AGREEMENT_MILLIS)
                                .count())
                        .thenComparingLong(Voter::uptime)
                        .thenComparing(Voter::id));
    }
}
