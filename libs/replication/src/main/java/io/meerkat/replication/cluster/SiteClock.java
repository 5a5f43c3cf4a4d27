package io.meerkat.replication.cluster;

import static java.util.Objects.requireNonNullElse;

import io.meerkat.host.Host;
import io.meerkat.model.Durations;
import io.meerkat.model.Times;
import io.meerkat.model.event.Reading;
import io.meerkat.sequencer.ClockVote;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The wall clock that the site goes by, which is the receivers'. It is this machine's own for as long as that is near
 * enough, or no receiver has been heard. Thread-safe.
 */
public final class SiteClock {
    private static final long WRONG_MILLIS = 5_000;
    private static final long RIGHT_AGAIN_MILLIS = 3_000;
    private static final long VOTE_EVERY_MILLIS = 250;

    /**
     * One look at the clock.
     *
     * @param stepped by how much, in all, it has been set forward since the process started
     */
    public record Time(long now, long stepped) {}

    /** The clock was set forward by {@code millis}, and then showed {@code at}. */
    public record Step(long at, long millis) {}

    private final Replica replica;
    private final Host host;
    private final boolean isReceiver;

    // Each offset turns the host's elapsed time into a wall clock.
    private long offset;
    private @Nullable Long receiversOffset;
    private boolean overruled;
    private long votedAt = -VOTE_EVERY_MILLIS;
    private long stepped;
    private @Nullable Step lastStep;

    public SiteClock(Replica replica) {
        this.replica = replica;
        this.host = replica.host();
        this.isReceiver = replica.self().serves("receiver");
        this.offset = host.wall() - host.elapsed();
        replica.watch(this::problem);
    }

    public long now() {
        return read().now();
    }

    public synchronized Time read() {
        long elapsed = host.elapsed();
        long own = host.wall() - elapsed;
        // A pause between the two readings would look like a step.
        while (host.elapsed() - elapsed > VOTE_EVERY_MILLIS) {
            elapsed = host.elapsed();
            own = host.wall() - elapsed;
        }
        if (elapsed - votedAt >= VOTE_EVERY_MILLIS && !replica.isAlone() && replica.isSettled()) {
            votedAt = elapsed;
            vote(elapsed, own);
        }
        long theirs = requireNonNullElse(receiversOffset, own);
        overruled = Math.abs(own - theirs) > (overruled ? RIGHT_AGAIN_MILLIS : WRONG_MILLIS);
        long next = overruled ? theirs : own;
        if (Math.abs(next - offset) >= ClockVote.AGREEMENT_MILLIS) {
            stepped += next - offset;
            lastStep = new Step(elapsed + next, next - offset);
        } else if (overruled) {
            // Heartbeats are delayed by varying amounts, and following that would end some waits early.
            next = offset;
        }
        offset = next;
        return new Time(elapsed + offset, stepped);
    }

    public synchronized Optional<Step> lastStep() {
        return Optional.ofNullable(lastStep);
    }

    /** What is wrong with this machine's own clock. */
    public synchronized Optional<String> problem() {
        long site = now();
        long own = host.wall();
        if (overruled) {
            return Optional.of("this machine's clock is " + Durations.format(Math.abs(own - site) / 1000 * 1000)
                    + (own < site ? " behind" : " ahead of") + " the receivers', which are used instead");
        }
        return own < Reading.EARLIEST_TRUSTED
                ? Optional.of("this machine's clock has not been set: it shows " + Times.format(own))
                : Optional.empty();
    }

    private void vote(long elapsed, long own) {
        List<ClockVote.Voter> voters = new ArrayList<>();
        if (isReceiver) {
            voters.add(new ClockVote.Voter(replica.id(), elapsed + own, elapsed));
        }
        for (Replica.Sighting seen : replica.sightings()) {
            Heartbeat peer = seen.heartbeat();
            if (seen.isLive() && peer.serves("receiver")) {
                voters.add(new ClockVote.Voter(peer.replica(), peer.wall() + seen.age(), peer.uptime() + seen.age()));
            }
        }
        ClockVote.winner(voters).ifPresent(winner -> {
            receiversOffset = winner.id().equals(replica.id()) ? null : Long.valueOf(winner.wall() - elapsed);
        });
    }
}
