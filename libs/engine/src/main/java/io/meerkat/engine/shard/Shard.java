package io.meerkat.engine.shard;

import io.meerkat.engine.alarm.Handover;
import io.meerkat.engine.alarm.SharedAlarm;
import io.meerkat.engine.context.KeptEvent;
import io.meerkat.engine.dispatch.ClockedKey;
import io.meerkat.engine.dispatch.Partition;
import io.meerkat.engine.keys.KeyTable;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.Troubles;
import io.meerkat.engine.rulebook.OwnAlarms;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.definition.SiteDefinition;
import io.meerkat.model.event.CompositeEvent;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A site that gets the events of only some keys. A key belongs to the shard that has heard it last. So a shard claims each key
 * that it begins to track, and forgets one that another has heard since. The key's active alarms go to that other shard,
 * which alone can see them end, and which then runs their {@code onClear} actions.
 */
final class Shard extends SiteRole {
    /** Claims are gathered for this long, so that sensors which start one by one do not make a report each. */
    private static final long CLAIM_MILLIS = 1_000;

    /** It reports at least this often, so that the overview knows that it is alive. */
    private static final long BEAT_MILLIS = 15_000;

    /** A handover that takes longer than this has come from a shard that was away. */
    private static final long HANDOVER_MILLIS = 60_000;

    private final Consumer<LogRecord.Command> commands;
    private final Set<ClockedKey> unclaimed = new LinkedHashSet<>();
    private final Contests contests = new Contests();
    private long sinceClaims;
    private long sinceBeat = BEAT_MILLIS;
    private boolean passingAlarms;

    Shard(SiteRoles.Parts parts, ReportWriter reports) {
        super(parts, reports);
        this.commands = parts.commands();
    }

    @Override
    public boolean watchesUnheardKeys() {
        return false;
    }

    @Override
    public boolean feedsComposites(List<String> types) {
        return !areAllOfRules(types);
    }

    @Override
    public void onTracked(Key key) {
        unclaimed.add((ClockedKey) key);
    }

    @Override
    public void onFired(Key key, CompositeEvent composite, boolean routed) {
        if (!passingAlarms) {
            reports.fired(key, composite, routed);
        }
    }

    @Override
    void begin() {
        for (Partition partition : partitions.all()) {
            List<ClockedKey> unheard = partition.keys().stream()
                    .filter(key -> key.lastOrdinal() == Key.LONG_AGO && key.buffered() == 0)
                    .toList();
            passAlarms(() -> partition.remove(unheard, "the overview now watches the key"));
        }
    }

    @Override
    void end() {
        reports.leave();
    }

    @Override
    void passTime(long millis) {
        sinceBeat += millis;
        sinceClaims += millis;
        if (sinceBeat >= BEAT_MILLIS) {
            sinceBeat = 0;
            reports.beat();
            contests.splitKeys(context.now())
                    .forEach(split -> find(split.rule(), split.key()).ifPresent(unclaimed::add));
        }
        if (sinceClaims >= CLAIM_MILLIS) {
            sinceClaims = 0;
            unclaimed.forEach(this::claim);
            unclaimed.clear();
        }
    }

    @Override
    void accept(Report report, String name) {
        for (Report.Claims claims : report.claims()) {
            partitionsOf(claims.rules()).forEach(partition -> giveUp(partition, claims, report.sender()));
        }
        report.handovers().forEach(this::takeOver);
        if (report.role() == SiteDefinition.Role.OVERVIEW) {
            report.fired()
                    .forEach(answer ->
                            change(answer.event().rule(), answer.key(), alarm -> alarm.acknowledge(answer.event())));
            RelayedCommands.given(report, context.causedAt()).forEach(commands);
            RelayedCommands.missedMutes(report, context.causedAt(), mutes).forEach(commands);
            if (!report.rollCall().equals(reports.rollCall)) {
                answer(report.rollCall());
            }
        } else {
            report.fired().forEach(this::followClear);
        }
    }

    /** A shard that was away can get a key back along with an alarm that has cleared meanwhile, and would hide the next. */
    private void followClear(Report.Fired fired) {
        CompositeEvent event = fired.event();
        if (event.state() == CompositeEvent.State.CLEARED
                && event.reason() == null
                && !OwnAlarms.isRule(event.rule())) {
            change(event.rule(), fired.key(), alarm -> alarm.clearedElsewhere(event.time()));
        }
    }

    /** Tells again all that the overview must know: the active alarms, and then the keys. */
    private void answer(String rollCall) {
        reports.flush();
        reports.rollCall = rollCall;
        reports.beat();
        List<ClockedKey> keys = allKeys();
        keys.forEach(key -> activeAlarms(key).forEach(alarm -> reports.standing(key, alarm.raise())));
        keys.forEach(this::claim);
    }

    private void claim(ClockedKey key) {
        List<String> rules = rulesTracking(key);
        if (!rules.isEmpty()) {
            reports.claim(rules, key.id(), heardAt(key));
        }
    }

    /** Forgets the keys that another shard has heard since this one did, and claims the others back. */
    private void giveUp(Partition partition, Report.Claims claims, String claimant) {
        Map<ClockedKey, Long> moved = new LinkedHashMap<>();
        for (int i = 0; i < claims.keys().size(); i++) {
            ClockedKey key = partition.find(claims.keys().get(i));
            if (key != null && hasMoved(key, claims.heardAt().get(i), claimant)) {
                moved.put(key, claims.heardAt().get(i));
            }
        }
        if (!moved.isEmpty()) {
            moved.keySet().forEach(key -> dispatcher.release(key, key.buffered()));
            moved.forEach((key, claimedAt) ->
                    activeAlarms(key).forEach(alarm -> reports.handOver(alarm.handover(claimedAt))));
            passAlarms(() -> partition.remove(List.copyOf(moved.keySet()), SharedAlarm.MOVED));
        }
    }

    private boolean hasMoved(ClockedKey key, long heardThere, String claimant) {
        long lead = heardThere - heardAt(key);
        Rule rule = key.partition().handlers().iterator().next().rule();
        if (contests.isSplitAfterAnother(rule.name(), key.id(), context.now())) {
            context.troubles()
                    .recordLoss(
                            Troubles.Kind.KEY_SPLIT,
                            rule.name(),
                            () -> "the events of the key '" + rule.display(key) + "' go to several shards, so "
                                    + key.partition().describeRules() + " cannot see them all");
            return lead > Contests.SPLIT_LEAD_MILLIS;
        }
        // Two shards whose claims cross must not both give the key up, so a tie has a winner.
        if (lead > 0 || (lead == 0 && claimant.compareTo(reports.sender()) > 0)) {
            return true;
        }
        unclaimed.add(key);
        return false;
    }

    private void takeOver(Handover handover) {
        change(handover.rule(), handover.key(), alarm -> {
            if (!alarm.handler().tracks(alarm.key())) {
                return;
            }
            if (mayBeStale(handover, alarm)) {
                // The overview answers a claim with the alarm, if that is still active.
                unclaimed.add((ClockedKey) alarm.key());
                return;
            }
            // The overview keeps an alarm for a shard that is silent, even if it has cleared here.
            boolean over = alarm.hasJustCleared() && !alarm.isActive();
            passAlarms(() -> alarm.takeOver(handover));
            reports.tookOver(handover);
            if (over) {
                alarm.clearAgain();
            }
            if (alarm.isActive()) {
                alarm.judge(handover, context.causedAt() - heardAt((ClockedKey) alarm.key()));
            }
        });
    }

    /** A shard that was away hands over alarms that may have ended meanwhile. Such a one would hide the key's next raise. */
    private boolean mayBeStale(Handover handover, SharedAlarm alarm) {
        return handover.claimedAt() != null
                && (alarm.hasJustCleared() || context.causedAt() - handover.claimedAt() > HANDOVER_MILLIS);
    }

    /** Raises or clears alarms that only change their shard. The history has that, but no action, rule or other site. */
    private void passAlarms(Runnable change) {
        boolean allowed = context.actionsAllowed();
        passingAlarms = true;
        context.allowActions(false);
        try {
            change.run();
            context.takeFired().forEach(pending -> context.decide(pending.fired()));
        } finally {
            passingAlarms = false;
            context.allowActions(allowed);
        }
    }

    /** It goes by the shards' clocks, since a device's may be set back just as its key moves. */
    private static long heardAt(ClockedKey key) {
        KeptEvent last = key.lastKept();
        return last == null ? 0 : last.event().received();
    }

    private List<String> rulesTracking(ClockedKey key) {
        return key.number() == KeyTable.NONE
                ? List.of()
                : key.partition().handlers().stream()
                        .filter(handler -> handler.rule().createdOrdinal() >= 0 || !rulebook.isOwn(handler))
                        .filter(handler -> handler.tracks(key))
                        .map(handler -> handler.rule().name())
                        .toList();
    }

    private Optional<ClockedKey> find(String rule, String id) {
        return rulebook.find(rule).map(handler -> partitions.of(handler).find(id));
    }

    @Override
    void write(SnapshotWriter out) throws IOException {
        super.write(out);
        out.writeLongs(sinceClaims, sinceBeat);
        out.writeAll(
                unclaimed.stream()
                        .filter(key -> key.number() != KeyTable.NONE
                                && !key.partition().handlers().isEmpty())
                        .toList(),
                key -> {
                    out.writeText(
                            key.partition().handlers().iterator().next().rule().name());
                    out.writeText(key.id());
                });
        contests.write(out);
    }

    @Override
    void read(SnapshotReader in) throws IOException {
        super.read(in);
        sinceClaims = in.readLong();
        sinceBeat = in.readLong();
        in.readEach(() -> find(in.readText(), in.readText()).ifPresent(unclaimed::add));
        contests.read(in);
    }
}
