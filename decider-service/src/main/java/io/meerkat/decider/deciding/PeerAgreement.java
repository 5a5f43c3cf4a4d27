package io.meerkat.decider.deciding;

import static java.util.Objects.requireNonNull;

import io.meerkat.bus.Lineage;
import io.meerkat.bus.Topic;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.value.Json;
import io.meerkat.replication.cluster.Heartbeat;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Publisher;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares this decider's digest with its peers' at each {@link LogRecord.Check}. The majority wins, and the oldest
 * process breaks a tie. A decider that loses copies the state of a winner. Thread-safe, though only one thread may step
 * it.
 */
public final class PeerAgreement {
    /** Names in a decider's {@link Heartbeat#facts}. */
    public static final String VERSION = "decider.version";

    private static final String VERDICT = "decider.verdict";
    private static final Logger LOG = LoggerFactory.getLogger(PeerAgreement.class);
    private static final long CHECK_EVERY_MILLIS = 10_000;
    private static final long VOTE_PATIENCE_MILLIS = 4_000;

    /**
     * One decider's digest at one check.
     *
     * @param uptime how long the decider had been running when it reached the check
     */
    public record Verdict(String check, String digest, long uptime) {
        public static Optional<Verdict> of(Heartbeat decider) {
            return Optional.ofNullable(decider.facts().get(VERDICT))
                    .map(text -> Json.MAPPER.readValue(text, Verdict.class));
        }
    }

    private record Vote(String replica, Verdict verdict) {}

    private final Replica replica;
    private final Publisher publisher;
    private final String version;
    private final Counter divergences;
    private volatile @Nullable Verdict verdict;
    private volatile @Nullable String problem;
    private @Nullable Verdict judged;
    private long checkedAt = -CHECK_EVERY_MILLIS;
    private Set<String> company = Set.of();

    PeerAgreement(Replica replica, Publisher publisher, String version, MeterRegistry meters) {
        this.replica = replica;
        this.publisher = publisher;
        this.version = version;
        this.divergences = Counter.builder("meerkat.decider.divergences")
                .description("Checks at which this decider was outvoted")
                .register(meters);
        replica.watch(() -> Optional.ofNullable(problem));
        replica.contribute(draft -> {
            draft.facts().put(VERSION, version);
            Optional.ofNullable(verdict).ifPresent(last -> draft.facts().put(VERDICT, Json.write(last)));
        });
    }

    static boolean isDeciding(Heartbeat peer) {
        Heartbeat.Reader reader = peer.readers().get(Decider.FOLLOWER);
        return reader != null && reader.state() == Heartbeat.State.FOLLOWING;
    }

    static String versionOf(Heartbeat decider) {
        return decider.facts().getOrDefault(VERSION, "");
    }

    void reached(LogRecord.Check check, long digest) {
        verdict = new Verdict(
                check.id(), HexFormat.of().toHexDigits(digest), replica.host().elapsed());
    }

    /** The state has been replaced, so what was said of it no longer holds. */
    void forget() {
        verdict = null;
        problem = null;
    }

    void step(Follower follower) {
        if (!follower.isCaughtUp() || !replica.isSettled()) {
            return;
        }
        List<Heartbeat> peers = replica.peers().stream()
                .filter(peer -> isDeciding(peer) && versionOf(peer).equals(version))
                .toList();
        Verdict own = verdict;
        if (own != null && !own.equals(judged)) {
            judge(own, peers, follower);
        }
        callCheckIfDue(peers.stream().map(Heartbeat::replica).collect(Collectors.toSet()));
    }

    /**
     * The decider with the lowest id publishes the checks, and does so at once when a peer joins. A decider with no
     * peers publishes none.
     */
    private void callCheckIfDue(Set<String> peers) {
        long now = replica.host().elapsed();
        boolean newcomer = !company.containsAll(peers);
        company = peers;
        if (!peers.isEmpty()
                && peers.stream().allMatch(peer -> peer.compareTo(replica.id()) > 0)
                && (newcomer || now - checkedAt >= CHECK_EVERY_MILLIS)) {
            checkedAt = now;
            // If this check is lost, the next one does as well.
            var unused = publisher.publish(
                    Topic.LOG, new LogRecord.Check(replica.host().newId()));
        }
    }

    private void judge(Verdict own, List<Heartbeat> peers, Follower follower) {
        Lineage lineage = lineageOf(replica.self());
        // A peer that has seen less of the log is expected to differ, and its own follower will copy a better state.
        List<Heartbeat> equals = peers.stream()
                .filter(peer -> Objects.equals(lineageOf(peer), lineage))
                .toList();
        List<Vote> votes = new ArrayList<>(List.of(new Vote(replica.id(), own)));
        equals.forEach(peer -> Verdict.of(peer)
                .filter(theirs -> theirs.check().equals(own.check()))
                .ifPresent(theirs -> votes.add(new Vote(peer.replica(), theirs))));
        if (votes.size() <= equals.size() && replica.host().elapsed() - own.uptime() < VOTE_PATIENCE_MILLIS) {
            return;
        }
        judged = own;
        Set<String> winners = winners(votes);
        if (winners.contains(replica.id())) {
            problem = null;
            return;
        }
        String reason = "its digest differs from that of " + winners.size() + " of the " + votes.size() + " deciders";
        LOG.error("This decider has diverged: {}", reason);
        problem = "this decider has diverged: " + reason;
        divergences.increment();
        follower.syncFrom(peer -> winners.contains(peer.replica()), reason);
    }

    private static Set<String> winners(List<Vote> votes) {
        Map<String, Long> sizes = votes.stream()
                .collect(Collectors.groupingBy(vote -> vote.verdict().digest(), Collectors.counting()));
        Vote best = Collections.max(
                votes,
                Comparator.comparing((Vote vote) ->
                                requireNonNull(sizes.get(vote.verdict().digest())))
                        .thenComparingLong(vote -> vote.verdict().uptime())
                        .thenComparing(Vote::replica));
        return votes.stream()
                .filter(vote -> vote.verdict().digest().equals(best.verdict().digest()))
                .map(Vote::replica)
                .collect(Collectors.toSet());
    }

    private static @Nullable Lineage lineageOf(Heartbeat decider) {
        return requireNonNull(decider.readers().get(Decider.FOLLOWER)).lineage();
    }
}
