package io.meerkat.engine.shard;

import io.meerkat.engine.alarm.AlarmHandler;
import io.meerkat.engine.alarm.SharedAlarm;
import io.meerkat.engine.dispatch.ClockedKey;
import io.meerkat.engine.dispatch.EventDispatcher;
import io.meerkat.engine.dispatch.Partition;
import io.meerkat.engine.dispatch.Partitions;
import io.meerkat.engine.rule.EvaluationContext;
import io.meerkat.engine.rule.KeyState;
import io.meerkat.engine.rule.RuleHandler;
import io.meerkat.engine.rule.Sharding;
import io.meerkat.engine.rulebook.Rulebook;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.event.Acknowledgement;
import io.meerkat.model.event.CompositeEvent;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What a shard and an overview have in common. */
abstract class SiteRole implements Sharding {
    final EvaluationContext context;
    final Rulebook rulebook;
    final Partitions partitions;
    final EventDispatcher dispatcher;
    final ReportWriter reports;
    final Supplier<List<LogRecord.Command>> mutes;

    SiteRole(SiteRoles.Parts parts, ReportWriter reports) {
        this.context = parts.context();
        this.rulebook = parts.rulebook();
        this.partitions = parts.partitions();
        this.dispatcher = parts.dispatcher();
        this.reports = reports;
        this.mutes = parts.mutes();
    }

    /** Takes up the role, with whatever keys the site has. */
    abstract void begin();

    abstract void end();

    /** Takes in the report of another site, which goes by this name. */
    abstract void accept(Report report, String name);

    abstract void passTime(long millis);

    void onRuleChanged(String rule) {}

    void onCommand(LogRecord.Command command) {}

    void write(SnapshotWriter out) throws IOException {
        reports.write(out);
    }

    void read(SnapshotReader in) throws IOException {
        reports.read(in);
    }

    /** Returns whether rules that match these types need no readings. Only the overview sees all that they watch. */
    static boolean areAllOfRules(List<String> types) {
        return types.stream()
                .allMatch(type -> type.startsWith(CompositeEvent.TYPE_PREFIX) || type.equals(Acknowledgement.TYPE));
    }

    /** Returns the partitions of those of the rules that are in force here. */
    final List<Partition> partitionsOf(List<String> rules) {
        return rules.stream()
                .flatMap(rule -> running(rule).stream())
                .map(partitions::of)
                .distinct()
                .toList();
    }

    final Optional<RuleHandler<?>> running(String rule) {
        return rulebook.find(rule).filter(handler -> handler.rule().isRunning());
    }

    /** Changes a rule's alarm for a key, if the site has both. */
    final void change(String rule, String id, Consumer<SharedAlarm> change) {
        if (running(rule).orElse(null) instanceof AlarmHandler handler) {
            ClockedKey key = partitions.of(handler).find(id);
            if (key != null) {
                dispatcher.change(key, () -> change.accept(new SharedAlarm(handler, key)));
            }
        }
    }

    static List<SharedAlarm> activeAlarms(ClockedKey key) {
        return key.states().stream()
                .map(KeyState::handler)
                .filter(AlarmHandler.class::isInstance)
                .map(handler -> new SharedAlarm((AlarmHandler) handler, key))
                .filter(SharedAlarm::isActive)
                .toList();
    }

    /** Returns every key of the site, in a list that changes to them leave alone. */
    final List<ClockedKey> allKeys() {
        return partitions.all().stream()
                .flatMap(partition -> partition.keys().stream())
                .toList();
    }
}
