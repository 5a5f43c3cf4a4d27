package io.meerkat.replication.definitions;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.Message;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.replication.testing.Life;
import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.SimulatedSite;
import io.meerkat.replication.testing.World;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RepublisherTest {
    private final SimulatedSite site = new SimulatedSite(1);
    private final Map<Machine, Definitions> views = new HashMap<>();

    private Machine view(String service) {
        Machine machine = site.start(service, parts -> views.put(parts.machine(), parts.definitions(Kind.RULE)));
        site.awaitReady();
        return machine;
    }

    private void change(String name, String condition) {
        String revision = Revisions.after(Stream.empty(), site.machines().get(0).life());
        site.publish(
                Topic.LOG,
                condition == null
                        ? DefinitionChange.delete(revision, Kind.RULE, name)
                        : DefinitionChange.put(
                                revision,
                                Definition.parse(
                                        Map.of("kind", "rule", "name", name, "type", "t", "when", condition))));
        site.world.runFor(1_000);
    }

    private List<String> rulesOf(Machine machine) {
        site.world.runFor(15_000);
        site.awaitReady();
        return views.get(machine).list(Kind.RULE).stream()
                .map(entry -> entry.definition().name() + entry.version() + ": "
                        + entry.definition().document().get("when"))
                .toList();
    }

    @Test
    void changesLostWithATailReachAServiceThatNeverSawThem() {
        Machine witness = view("decider");
        Machine away = view("other");
        change("changed", "v > 1");
        change("deleted", "v > 1");
        away.life().kill();
        change("changed", "v > 2");
        change("deleted", null);
        change("created", "v > 3");
        site.broker.loseTail(Topic.LOG, 3_500);

        away.start();

        assertThat(rulesOf(away)).isEqualTo(rulesOf(witness)).containsExactly("changed2: v > 2", "created1: v > 3");
    }

    @Test
    void aStaleViewBringsNothingBackIntoALogThatWasReplaced() {
        Machine current = view("decider");
        Machine stale = view("other");
        change("changed", "v > 1");
        change("deleted", "v > 1");
        stale.life().kill();
        change("changed", "v > 2");
        change("deleted", null);
        site.broker.loseTail(Topic.LOG, Integer.MAX_VALUE);
        current.start();
        site.awaitReady();
        site.broker.loseTail(Topic.LOG, Integer.MAX_VALUE);
        current.life().kill();

        stale.start();
        site.awaitReady();
        current.start();

        assertThat(rulesOf(stale)).isEqualTo(rulesOf(current)).containsExactly("changed2: v > 2");
    }

    @Test
    void whatAReplicaAloneKnewSurvivesItsSync() {
        Machine old = view("decider");
        IntStream.range(0, 3).forEach(number -> change("early", "v > " + number));
        old.life().kill();
        site.publish(Topic.LOG, new Message.Marker("tick"));
        site.broker.retain(Topic.LOG, 0);
        Machine young = view("decider");
        change("late", "v > 1");
        IntStream.range(0, 3).forEach(number -> site.publish(Topic.LOG, new Message.Marker("tick")));
        site.broker.retain(Topic.LOG, 0);

        old.start();

        assertThat(rulesOf(young)).isEqualTo(rulesOf(old)).containsExactly("early3: v > 2", "late1: v > 1");
    }

    @Test
    void aRevisionSortsAfterTheLastHoweverWrongTheClockIs() {
        var life = new Life(site.world, "pi");
        String first = Revisions.after(Stream.of("not timed"), life);
        life.skew(-World.EPOCH);

        assertThat(Revisions.after(Stream.of(first), life)).isGreaterThan(first);
    }
}
