package io.meerkat.sequencer;

import static io.meerkat.sequencer.ClockVote.AGREEMENT_MILLIS;
import static java.util.Objects.requireNonNull;

import io.meerkat.messages.LogRecord.Spooled;
import io.meerkat.messages.LogRecord.Stamped;
import io.meerkat.messages.Stamp;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;

/**
 * Holds back new sessions until it is known where they lie in time. A new receiver whose wall clock is an hour ahead of
 * the log may be wrong, or may be the first to start after an hour's outage. Only a receiver that was alive before can
 * tell which, so the newcomer's records wait until one of those is heard, or none is left.
 */
final class UnplacedSessions {
    /** How old a newcomer's last stamp usually is at most, when another receiver speaks. */
    private static final long TICK = 1_000;

    /** {@code toListened} turns its elapsed time into listened time, which must run while only newcomers speak. */
    private record Newcomer(Stamp last, long toListened) {}

    private final SiteTime site;
    private final Map<String, Newcomer> byId = new LinkedHashMap<>();
    private final List<Stamped> records = new ArrayList<>();
    private long weight;

    UnplacedSessions(SiteTime site) {
        this.site = site;
    }

    boolean isEmpty() {
        return records.isEmpty();
    }

    boolean has(String receiver) {
        return byId.containsKey(receiver);
    }

    void add(Stamped record) {
        Stamp stamp = record.stamp();
        Newcomer known = byId.get(stamp.receiver());
        long toListened = known == null ? site.listened() - stamp.elapsed() : known.toListened();
        site.listenUntil(stamp.elapsed() + toListened);
        keep(record, toListened);
    }

    /** Whether to stop waiting for a receiver that was alive before. */
    boolean areOnTheirOwn() {
        return weight > HeldRecordCodec.MOST_WEIGHT || (site.alive().isEmpty() && areComparable(stillSpeaking()));
    }

    /** Lets the newcomers' own vote say how long nobody was listening. Returns their records. */
    List<Stamped> admitByVote() {
        List<ClockVote.Voter> voters = stillSpeaking().stream()
                .map(Newcomer::last)
                .map(last -> new ClockVote.Voter(last.receiver(), last.wall(), last.elapsed()))
                .toList();
        Stamp winner = requireNonNull(
                        byId.remove(ClockVote.winner(voters).orElseThrow().id()))
                .last();
        long before = site.latest();
        boolean credible = site.canCompare(winner) && site.byWall(winner) > before - AGREEMENT_MILLIS;
        long time = credible ? site.byWall(winner) : earliestPossible(winner);
        site.advanceTo(time);
        admit(winner, time);
        return admitSince(before);
    }

    /** Places the newcomers, now that the log's time has moved from {@code before} to the present. Returns their records. */
    List<Stamped> admitSince(long before) {

        for (Newcomer newcomer : byId.values()) {
            long byWall = site.byWall(newcomer.last());
            // It may have died soon after it spoke, so any time since the log last moved is credible.
            boolean agrees = byWall > before - AGREEMENT_MILLIS && byWall < site.latest() + AGREEMENT_MILLIS;
            admit(newcomer.last(), agrees ? byWall : Math.max(before, site.latest() - TICK));
        }
        List<Stamped> waited = List.copyOf(records);
        byId.clear();
        records.clear();
        weight = 0;
        return waited;
    }

    /** The clock of one that has died since shows an old time, and would put the living in the past. Never empty. */
    private List<Newcomer> stillSpeaking() {
        Set<String> ended = new HashSet<>();
        for (Stamped record : records) {
            if (record instanceof Spooled spooled) {
                ended.addAll(spooled.succeeds());
            }
        }
        String latest = records.get(records.size() - 1).stamp().receiver();
        return byId.values().stream()
                .filter(one -> one.last().receiver().equals(latest)
                        || (!ended.contains(one.last().receiver())
                                && site.listened()
                                                - one.toListened()
                                                - one.last().elapsed()
                                        <= SiteTime.LONGEST_PAUSE / 2))
                .toList();
    }

    /** Clocks that differ can be put to the vote only if they were read at one time, with no outage in between. */
    private boolean areComparable(List<Newcomer> voters) {
        LongSummaryStatistics walls =
                voters.stream().mapToLong(one -> one.last().wall()).summaryStatistics();
        if (walls.getMax() - walls.getMin() < AGREEMENT_MILLIS) {
            return true;
        }
        List<String> speakers =
                records.stream().map(record -> record.stamp().receiver()).toList();
        List<String> ids = voters.stream().map(one -> one.last().receiver()).toList();
        return ids.stream().mapToInt(speakers::lastIndexOf).min().orElseThrow()
                >= ids.stream().mapToInt(speakers::indexOf).max().orElseThrow();
    }

    private void admit(Stamp stamp, long time) {
        site.admit(stamp, time).heardAt = site.listened();
    }

    /** With no wall clock to go by, all that is known is that a session began after those that it succeeds. */
    private long earliestPossible(Stamp stamp) {
        long time = site.latest();
        for (Stamped record : records) {
            if (record instanceof Spooled spooled && spooled.stamp().receiver().equals(stamp.receiver())) {
                for (String id : spooled.succeeds()) {
                    ReceiverSession earlier = site.find(id);
                    time = earlier == null ? time : Math.max(time, earlier.placedAt + stamp.elapsed());
                }
            }
        }
        return time;
    }

    private void keep(Stamped record, long toListened) {
        Stamp stamp = record.stamp();
        byId.merge(
                stamp.receiver(),
                new Newcomer(stamp, toListened),
                (known, next) -> known.last().elapsed() > stamp.elapsed() ? known : next);
        records.add(record);
        weight += HeldRecordCodec.weigh(record);
    }

    void writeTo(DataOutputStream out) throws IOException {
        out.writeInt(records.size());
        for (Stamped record : records) {
            HeldRecordCodec.write(record, out);
            out.writeLong(requireNonNull(byId.get(record.stamp().receiver())).toListened());
        }
    }

    void readFrom(DataInputStream in) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            keep(HeldRecordCodec.read(in), in.readLong());
        }
    }
}
