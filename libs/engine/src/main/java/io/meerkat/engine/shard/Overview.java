package io.meerkat.engine.shard;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.alarm.AlarmHandler;
import io.meerkat.engine.alarm.SharedAlarm;
import io.meerkat.engine.alarm.SilenceHandler;
import io.meerkat.engine.dispatch.ClockedKey;
import io.meerkat.engine.dispatch.Partition;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.rule.Troubles;
import io.meerkat.engine.rulebook.OwnAlarms;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.routing.Quiet;
import io.meerkat.model.Digest;
import io.meerkat.model.definition.SiteDefinition;
import io.meerkat.model.event.CompositeEvent;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * The site that shows the alarms of all shards, and has the routes. It has the shards' rules but not their readings. Its
 * silence rules time just the keys that no live shard has claimed: sensors that have never reported, and those of a lost shard.
 *
 * <p>It does not remember which shard has which key. Whenever it may have lost track, it holds a <em>roll call</em>, in which
 * every shard tells its alarms and keys again.
 */
final class Overview extends SiteRole {
    /** A shard that has missed four beats is down. */
    private static final long DOWN_MILLIS = 60_000;

    /** A longer step of time is an outage of the overview itself, so it counts only as this much. */
    private static final long MAX_STEP_MILLIS = 5_000;

    private static final class Member {
        final String name;
        String answered = "";
        long quietMillis;

        Member(String name) {
            this.name = name;
        }

        boolean isDown() {
            return quietMillis >= DOWN_MILLIS;
        }
    }

    /** The shards that have reported, by sender. */
    private final Map<String, Member> members = new TreeMap<>();

    /** Whether a roll call is to be held at the next tick, so that many changes cause one. */
    private boolean rollCallDue;

    Overview(SiteRoles.Parts parts, ReportWriter reports) {
        super(parts, reports);
    }

    @Override
    public boolean feedsComposites(List<String> types) {
        return areAllOfRules(types);
    }

    @Override
    public void onFired(Key key, CompositeEvent composite, boolean routed) {
        if (composite.state() == CompositeEvent.State.ACKNOWLEDGED) {
            reports.fired(key, composite, false);
        }
    }

    @Override
    void begin() {
        rollCallDue = true;
    }

    @Override
    void end() {
        members.values().forEach(member -> context.troubles().end(Troubles.Kind.SHARD_DOWN, member.name));
        rulebook.allHandlers()
                .toList()
                .forEach(handler -> forEachMirrored(
                        handler, alarm -> handler.drop(alarm.key(), "the site is no longer an overview")));
    }

    @Override
    void onRuleChanged(String rule) {
        context.troubles().end(Troubles.Kind.RULE_MISSING, rule);
        rollCallDue = true;
    }

    /** People work at the overview, but actions run at the shards, so those must obey too. */
    @Override
    void onCommand(LogRecord.Command command) {
        if (command instanceof LogRecord.Retire retire
                && Troubles.Kind.SHARD_DOWN.rule().equals(retire.rule())) {
            members.values().removeIf(member -> member.isDown() && member.name.equals(retire.key()));
            context.troubles().end(Troubles.Kind.SHARD_DOWN, retire.key());
        } else if (command instanceof LogRecord.Retire
                || command instanceof LogRecord.Mute
                || command instanceof LogRecord.MuteValue) {
            reports.relay(command);
        }
    }

    @Override
    void passTime(long millis) {
        members.forEach((sender, member) -> {
            boolean wasDown = member.isDown();
            member.quietMillis += Math.min(millis, MAX_STEP_MILLIS);
            if (member.isDown() && !wasDown) {
                context.troubles()
                        .begin(
                                Troubles.Kind.SHARD_DOWN,
                                member.name,
                                () -> "the shard '" + member.name + "' has sent no report for a minute, or gets none");
                lose(sender);
            }
        });
        if (rollCallDue) {
            rollCallDue = false;
            reports.rollCall = new Digest()
                    .add(reports.sender())
                    .add(reports.rollCall)
                    .add(context.causedAt())
                    .toId();
            reports.beat();
        }
    }

    @Override
    void accept(Report report, String name) {
        if (report.role() != SiteDefinition.Role.SHARD) {
            return;
        }
        String sender = report.sender();
        Member member = members.computeIfAbsent(sender, unused -> new Member(unique(name, sender)));
        if (!report.rollCall().equals(member.answered)) {
            member.answered = report.rollCall();
            // It is about to list its alarms. Any that it has lost are then handed back to it, as it claims their keys.
            forEachActive(alarm -> alarm.setHolder(sender, false));
            // It may be new, and so have missed them.
            mutes.get().forEach(reports::restate);
        }
        // A shard that does not answer gets no claims either, so it would raise false silences.
        if (member.answered.equals(reports.rollCall)) {
            // It has answered before reading all that it missed, so it may list alarms whose keys have moved since.
            rollCallDue |= member.isDown();
            member.quietMillis = 0;
            context.troubles().end(Troubles.Kind.SHARD_DOWN, member.name);
        } else {
            reports.beat();
        }
        report.takenOver().forEach(taken -> change(taken.rule(), taken.key(), alarm -> alarm.setHolder(sender, true)));
        boolean superseded = rollCallDue || !member.answered.equals(reports.rollCall);
        for (Report.Fired fired : report.fired()) {
            if (fired.standing() && superseded) {
                change(fired.event().rule(), fired.key(), alarm -> alarm.setHolder(sender, true));
            } else {
                follow(fired, sender, member.name);
            }
        }
        report.handovers().forEach(given -> change(given.rule(), given.key(), alarm -> alarm.setHolder(sender, false)));
        report.claims().forEach(this::leaveToShards);
        if (report.leaving()) {
            members.remove(sender);
            lose(sender);
        }
    }

    private String unique(String name, String sender) {
        boolean taken = members.values().stream().anyMatch(member -> member.name.equals(name));
        return taken ? name + "-" + new Digest().add(sender).toId().substring(0, 6) : name;
    }

    private void follow(Report.Fired fired, String sender, String shard) {
        // Every site has the same rules of its own, with the same keys.
        boolean own = OwnAlarms.isRule(fired.event().rule());
        String id = own ? shard + "/" + fired.key() : fired.key();
        CompositeEvent event = own
                ? fired.event()
                        .ofSource(id)
                        .withMessage(shard + ": " + fired.event().message())
                : fired.event();
        RuleHandler<?> handler = rulebook.findOrOpenOwn(event.rule())
                .filter(found -> found.rule().isRunning())
                .orElse(null);
        boolean isMatch = event.state() == CompositeEvent.State.MATCHED;
        if (handler == null || isMatch == handler instanceof AlarmHandler) {
            reportMissing(event, shard);
            return;
        }
        ClockedKey key = partitions.of(handler).ensureKey(id);
        dispatcher.change(key, () -> {
            if (!(handler instanceof AlarmHandler alarms)) {
                handler.rule().composites().repeat(key, event);
                if (fired.routed()) {
                    context.routes().tellNew(event, handler.rule().isMuted(key) ? Quiet.MUTED : null);
                }
            } else if (event.state() == CompositeEvent.State.ACKNOWLEDGED) {
                new SharedAlarm(alarms, key).acknowledge(event);
            } else {
                var alarm = new SharedAlarm(alarms, key);
                if (event.state() == CompositeEvent.State.RAISED && event.inhibitedBy() != null && alarm.hasActed()) {
                    // The shard takes it that no pump is on, and so would not switch it off.
                    reports.handOver(alarm.handover(null));
                }
                alarm.follow(sender, event, fired.routed());
            }
        });
    }

    private void reportMissing(CompositeEvent event, String shard) {
        if (event.state() != CompositeEvent.State.CLEARED) {
            context.troubles()
                    .recordLoss(
                            Troubles.Kind.RULE_MISSING,
                            event.rule(),
                            () -> "the overview does not run the rule '" + event.rule() + "' as " + shard
                                    + " does, so it cannot show this: " + event.message());
        }
    }

    /** Stops timing the silence of keys that a shard watches, and hands it those of their alarms that have no holder. */
    private void leaveToShards(Report.Claims claims) {
        List<SilenceHandler> silences = RuleHandler.only(
                        SilenceHandler.class,
                        claims.rules().stream()
                                .<RuleHandler<?>>flatMap(rule -> running(rule).stream())
                                .toList())
                .toList();
        List<Partition> concerned = partitionsOf(claims.rules());
        for (String id : claims.keys()) {
            silences.forEach(silence -> leaveToShards(silence, id));
            for (Partition partition : concerned) {
                ClockedKey key = partition.find(id);
                if (key != null) {
                    activeAlarms(key).stream()
                            .filter(SharedAlarm::lacksHolder)
                            .forEach(alarm -> reports.handOver(alarm.handover(null)));
                }
            }
        }
    }

    private void leaveToShards(SilenceHandler silence, String id) {
        Partition partition = partitions.of(silence);
        if (partition.find(id) == null && !silence.rule().hasRoom()) {
            silence.rule().refuseAlarm();
            return;
        }
        ClockedKey key = partition.ensureKey(id);
        dispatcher.change(key, () -> new SharedAlarm(silence, key).mirror());
    }

    /**
     * Goes on without a shard. Its alarms stay active, for whichever shard hears their keys next. The silence of every key is
     * timed here from now, until the roll call shows which of them the other shards watch.
     */
    private void lose(String sender) {
        rollCallDue = true;
        for (RuleHandler<?> handler : rulebook.allHandlers().toList()) {
            forEachMirrored(handler, alarm -> {
                alarm.setHolder(sender, false);
                if (alarm.lacksHolder() && rulebook.isOwn(handler)) {
                    handler.drop(alarm.key(), "its shard is down");
                } else if (!alarm.isActive() && handler instanceof SilenceHandler silence) {
                    silence.drop(alarm.key(), "");
                    silence.startFromNow(alarm.key());
                }
            });
        }
    }

    private void forEachMirrored(RuleHandler<?> handler, Consumer<SharedAlarm> change) {
        if (handler instanceof AlarmHandler alarms) {
            for (ClockedKey key : List.copyOf(partitions.of(handler).keys())) {
                var alarm = new SharedAlarm(alarms, key);
                if (alarm.isMirrored()) {
                    dispatcher.change(key, () -> change.accept(alarm));
                }
            }
        }
    }

    /** The order is not defined, so the change must give no decision. */
    private void forEachActive(Consumer<SharedAlarm> change) {
        RuleHandler.only(AlarmHandler.class, rulebook.allHandlers().toList())
                .forEach(handler -> handler.alarmIds()
                        .forEach(id -> change.accept(new SharedAlarm(handler, requireNonNull(handler.keyOf(id))))));
    }

    @Override
    void write(SnapshotWriter out) throws IOException {
        super.write(out);
        out.writeBoolean(rollCallDue);
        out.writeAll(members.entrySet(), entry -> {
            out.writeText(entry.getKey());
            out.writeText(entry.getValue().name);
            out.writeText(entry.getValue().answered);
            out.writeLong(entry.getValue().quietMillis);
        });
    }

    @Override
    void read(SnapshotReader in) throws IOException {
        super.read(in);
        rollCallDue = in.readBoolean();
        in.readEach(() -> {
            String sender = in.readText();
            var member = new Member(in.readText());
            member.answered = in.readText();
            member.quietMillis = in.readLong();
            members.put(sender, member);
        });
    }
}
