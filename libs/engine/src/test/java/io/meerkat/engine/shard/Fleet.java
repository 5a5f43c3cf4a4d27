package io.meerkat.engine.shard;

import io.meerkat.engine.Engine;
import io.meerkat.engine.alarm.Alarm;
import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.testing.Site;
import io.meerkat.messages.BatchOrigin;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Stamp;
import io.meerkat.messages.routing.RouteNews;
import io.meerkat.model.Durations;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.SiteDefinition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Live engines on one clock, each of which gets every report a second after it was made. */
final class Fleet {
    /** One site. While it is cut off it is frozen, and its reports wait in its queue. */
    final class Member {
        final String name;
        final List<Decision> decisions = new ArrayList<>();
        final List<CompositeEvent> queue = new ArrayList<>();
        Engine engine = Engine.live();
        boolean cutOff;
        private long sequence;

        Member(String name) {
            this.name = name;
        }

        void registers(String properties) {
            applies(LogRecord.DefinitionChange.put(
                    "revision-%05d".formatted(++revisions), Site.definition(properties)));
        }

        void deletes(Kind kind, String definition) {
            applies(LogRecord.DefinitionChange.delete("revision-%05d".formatted(++revisions), kind, definition));
        }

        void hears(String source, String data) {
            takes(List.of(Site.reading(null, "temperature", source, null, data)), null);
        }

        void takes(List<Reading> readings, String input) {
            var parts = List.of(new BatchOrigin.Part(BatchOrigin.UNMARKED, readings.size(), false));
            BatchOrigin via = input == null ? null : new BatchOrigin(input, false, parts);
            applies(new LogRecord.EventBatch(stamp(), sequence, readings, true, via));
            sequence += readings.size();
        }

        void applies(LogRecord record) {
            List<Decision> caused = engine.apply(record);
            decisions.addAll(caused);
            fired(caused)
                    .forEach(each -> each.actions()
                            .forEach(action -> actions.add(name + ": " + action + " "
                                    + each.composite().key())));
            fired(caused)
                    .map(Decision.Fired::composite)
                    .filter(CompositeEvent::isReport)
                    .forEach(report -> {
                        reports.add(report.ofSource(name));
                        members.forEach(member -> member.queue.add(report.ofSource(name)));
                    });
        }

        List<CompositeEvent> composites() {
            return fired(decisions)
                    .map(Decision.Fired::composite)
                    .filter(each -> !each.isReport())
                    .toList();
        }

        /** Such as {@code "warm f1 raised"}. */
        List<String> story() {
            return composites().stream()
                    .map(each -> each.rule() + " " + each.key() + " " + Node.spelling(each.state()))
                    .toList();
        }

        List<Alarm> alarms() {
            return engine.inspect().alarms();
        }

        List<String> active() {
            return alarms().stream()
                    .map(alarm -> alarm.rule() + " " + alarm.key())
                    .sorted()
                    .toList();
        }

        /** What its routes were told of raises and clears. */
        List<String> told() {
            return decisions.stream()
                    .flatMap(decision ->
                            decision instanceof Decision.Routed routed ? Stream.of(routed.news()) : Stream.empty())
                    .flatMap(news -> news instanceof RouteNews.Covered covered
                            ? Stream.of(covered.alarm().message())
                            : news instanceof RouteNews.Cleared ? Stream.of("cleared") : Stream.empty())
                    .toList();
        }

        private Stamp stamp() {
            return new Stamp(name, Site.START + elapsed, elapsed, List.of(SiteDefinition.REPORT_INPUT));
        }

        private void step() {
            List<Reading> readings = queue.stream()
                    .map(report -> new Reading(null, "report", report.source(), null, Fields.of(report.toDocument())))
                    .toList();
            queue.clear();
            if (readings.isEmpty()) {
                applies(new LogRecord.Tick(stamp()));
            } else {
                takes(readings, SiteDefinition.REPORT_INPUT);
            }
        }

        private Stream<Decision.Fired> fired(List<Decision> among) {
            return among.stream().filter(Decision.Fired.class::isInstance).map(Decision.Fired.class::cast);
        }
    }

    final List<Member> members = new ArrayList<>();
    final List<CompositeEvent> reports = new ArrayList<>();
    private final List<String> definitions;
    private final List<String> actions = new ArrayList<>();
    private long elapsed;
    private int revisions;

    Fleet(String... definitions) {
        this.definitions = List.of(definitions);
    }

    Member shard(String name) {
        return join(name, ", role: shard");
    }

    Member overview() {
        Member overview = join("overview", ", role: overview");
        overview.registers("kind: route, name: all, steps: [page]");
        return overview;
    }

    /** A site with no role, which takes no notice of the others. */
    Member alone() {
        return join("alone", "");
    }

    void waits(String duration) {
        for (long left = Durations.parse(duration).toSeconds(); left > 0; left--) {
            elapsed += 1000;
            members.stream().filter(member -> !member.cutOff).forEach(Member::step);
        }
    }

    /** Has a shard hear the same from a sensor every ten seconds. */
    void keepsHearing(Member shard, String source, String data, String duration) {
        for (long left = Durations.parse(duration).toSeconds(); left > 0; left -= 10) {
            shard.hears(source, data);
            waits("10s");
        }
    }

    void restoresAll() {
        members.forEach(member -> member.engine = Site.restored(member.engine));
    }

    /** The actions that rules have asked for, in order, such as {@code "a: on f1"}. */
    List<String> actions() {
        return actions;
    }

    private Member join(String name, String role) {
        var member = new Member(name);
        members.add(member);
        member.step();
        member.registers("kind: site, name: depot, zone: UTC" + role);
        definitions.forEach(member::registers);
        return member;
    }
}
