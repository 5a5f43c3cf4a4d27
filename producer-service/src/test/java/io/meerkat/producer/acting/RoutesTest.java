package io.meerkat.producer.acting;

import static io.meerkat.producer.acting.Farm.AWAY;
import static io.meerkat.producer.acting.Farm.OK;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.Position;
import io.meerkat.messages.Signal;
import io.meerkat.messages.routing.GroupKey;
import io.meerkat.messages.routing.Quiet;
import io.meerkat.messages.routing.RouteNews;
import io.meerkat.messages.routing.RoutedAlarm;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.event.Fields;
import io.meerkat.model.value.Json;
import io.meerkat.producer.testing.SimulatedProducer;
import io.meerkat.replication.testing.Machine;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.unit.DataSize;

/** A route's messages get through, once, whatever befalls the producers or the pager. All times are simulated. */
class RoutesTest {
    private static final String FIRST = "/staff 2 alarms for north";
    private static final String ESCALATION = "/manager 2 alarms for north unanswered after 1m";

    private Farm farm;
    private long offset;

    @AfterEach
    void close() {
        farm.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anotherReplicaEscalatesOnTimeWhenTheHolderDiesOrFreezes(boolean dies) {
        open(3);
        Machine first = farm.holder();
        send(raise("f1", "north"), raise("f2", "north"), raise("f3", "south"));
        farm.runFor(ofSeconds(20));
        send(new RouteNews.Quieted("f3", "alarm-f3", Quiet.ACKNOWLEDGED));
        if (dies) {
            first.life().kill();
        } else {
            first.life().freeze();
        }

        long delay = farm.awaitHit("/manager").at() - farm.awaitHit("/staff").at();
        first.life().thaw();

        assertThat(delay).isBetween(59_900L, 60_200L);
        assertThat(farm.settle()).hasSize(3);
        assertThat(told()).containsExactlyInAnyOrder(FIRST, "/staff 1 alarm for south", ESCALATION);
    }

    @ParameterizedTest
    @ValueSource(ints = {Farm.ALONE, 2})
    void groupsSurviveAKillAtEveryStage(int producers) {
        open(producers);
        send(raise("f1", "north"), raise("f2", "north"));
        for (int seconds : List.of(3, 20, 70)) {
            farm.runFor(ofSeconds(seconds));
            restartAll();
        }
        send(clear("f1"), clear("f2"));
        restartAll();
        farm.runFor(ofMinutes(1));

        assertThat(told())
                .startsWith(FIRST, ESCALATION)
                .contains("/staff 2 alarms for north cleared", "/manager 2 alarms for north cleared")
                .hasSize(4);
    }

    @Test
    void aReplicaThatCopiedItsStateCarriesOnAlone() {
        open(1);
        Machine first = farm.holder();
        send(raise("f1", "north"), raise("f2", "north"));
        farm.runFor(ofSeconds(15));
        farm.site.broker.retainSegments(Topic.SIGNALS, 1);
        farm.addProducer();
        farm.site.awaitReady();
        first.life().kill();
        farm.runFor(ofMinutes(2));

        assertThat(told()).containsExactly(FIRST, ESCALATION);
    }

    @Test
    void aProducerThatHasLostItsFolderReadsItsGroupsFromTheStreamAndRepeatsNothing() {
        open(1);
        send(raise("f1", "north"), raise("f2", "north"));
        farm.runFor(ofSeconds(20));
        farm.holder().wipe();
        farm.producers().get(0).start();
        farm.runFor(ofMinutes(2));

        assertThat(told()).containsExactly(FIRST, ESCALATION);
    }

    @Test
    void aLostTailAndTheDecidersRepeatsTellNobodyTwice() {
        open(2);
        send(raise("f1", "north"), raise("f2", "north"));
        farm.runFor(ofSeconds(12));
        farm.site.broker.stop();
        farm.site.broker.loseTail(Topic.SIGNALS, 20_000);
        farm.runFor(ofSeconds(5));
        farm.site.broker.start();
        farm.site.awaitReady();
        send(raise("f1", "north"), raise("f2", "north"));
        farm.runFor(ofMinutes(2));

        assertThat(told()).containsExactly(FIRST, ESCALATION);
    }

    @Test
    void anAlarmThatCameAndWentWhileNoProducerRanIsToldAfterwards() {
        open(1);
        farm.holder().life().kill();
        send(raise("f1", "north"), raise("f2", "north"));
        farm.runFor(ofMinutes(10));
        send(clear("f1"), clear("f2"));
        farm.runFor(ofMinutes(10));
        farm.producers().get(0).start();
        farm.runFor(ofMinutes(2));

        assertThat(told()).containsExactly(FIRST, "/staff 2 alarms for north cleared");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 502, 503})
    void messagesWaitInOrderForAPagerThatIsDownAndHoldUpNoOtherStep(int status) {
        open(Farm.ALONE);
        farm.answers("/staff", status == 0 ? AWAY : CallResult.answered(status));
        send(raise("f1", "north"), raise("f2", "north"));
        farm.runFor(ofMinutes(2));
        send(clear("f1"), clear("f2"));
        farm.runFor(status == 502 ? ofMinutes(6) : ofHours(2));
        assertThat(told()).containsExactly(ESCALATION, "/manager 2 alarms for north cleared");
        assertThat(farm.troubles()).containsExactly("action-retrying staff");

        farm.answers("/staff", OK);
        farm.runFor(ofMinutes(2));

        assertThat(told()).endsWith(FIRST, "/staff 2 alarms for north cleared").hasSize(4);
    }

    @Test
    void aMessageThatTheTargetKeepsFailingOnStopsHoldingUpTheNext() {
        open(Farm.ALONE);
        farm.answers("/staff", CallResult.answered(500));
        send(raise("f1", "north"));
        farm.runFor(ofSeconds(30));
        send(clear("f1"));
        farm.runFor(ofMinutes(15));

        assertThat(farm.hits("/staff").stream().map(Farm.Hit::composite).distinct())
                .hasSize(2);
        assertThat(farm.statuses()).containsExactly("staff retrying", "staff retrying");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void deletingARouteCancelsWhatHasNotGotThrough(boolean mayHaveLanded) {
        open(Farm.ALONE);
        farm.answers("/staff", mayHaveLanded ? Farm.SILENT : AWAY);
        send(raise("f1", "north"));
        farm.runFor(ofSeconds(40));
        farm.site.publish(
                Topic.SIGNALS,
                new Signal.Cancel("route/cold-store", null, Signal.Cancel.Reason.DELETED, 0, ++offset, farm.now()));
        send(new RouteNews.RouteDeleted("cold-store"));
        farm.runFor(ofMinutes(2));

        assertThat(farm.statuses()).containsExactly("staff cancelled");
    }

    @Test
    void aMissingActionFailsAloudAndTheOtherStepsGoOn() {
        open(Farm.ALONE);
        farm.delete("staff");
        send(raise("f1", "north"), raise("f2", "north"));
        farm.runFor(ofMinutes(2));

        assertThat(farm.statuses()).containsExactly("staff failed", "manager succeeded");
        assertThat(farm.troubles()).containsExactly("action-failed staff");
    }

    @ParameterizedTest
    @ValueSource(longs = {-3_600_000, 3_600_000})
    void settingTheClockMovesNoEscalation(long step) {
        open(Farm.ALONE);
        send(raise("f1", "north"), raise("f2", "north"));
        farm.runFor(ofSeconds(30));
        farm.holder().skew(step);

        assertThat(farm.awaitHit("/manager").at() - farm.awaitHit("/staff").at())
                .isBetween(59_900L, 60_200L);
    }

    @Test
    void messagesThatMemoryHasNoRoomForAreParkedAndSent() {
        farm = new Farm(
                5, 2, new ExecutionSettings(Duration.ofDays(7), 1024, 256, DataSize.ofKilobytes(16), ofSeconds(10)));
        define();
        send(IntStream.range(0, 40).mapToObj(i -> raise("f" + i, "b" + i)).toArray(RouteNews[]::new));
        farm.runFor(ofSeconds(55));

        assertThat(told()).hasSize(40).doesNotHaveDuplicates();
    }

    @Test
    void anAlarmThatOnlyStandsCausesNoWrites() {
        open(Farm.ALONE);
        send(raise("f1", "north"));
        farm.runFor(ofMinutes(10));
        int commits = SimulatedProducer.on(farm.holder()).commits();
        farm.runFor(ofMinutes(10));

        assertThat(SimulatedProducer.on(farm.holder()).commits()).isEqualTo(commits);
    }

    private void open(int producers) {
        farm = new Farm(5, producers);
        define();
    }

    private void define() {
        farm.define("staff", "'steps': [/staff]");
        farm.define("manager", "'steps': [/manager]");
        Definition route = Definition.parse(Json.parse("""
                {"kind": "route", "name": "cold-store", "steps": ["staff", {"action": "manager", "after": "1m"}]}"""));
        farm.site.publish(Topic.LOG, DefinitionChange.put("r1", route));
        farm.runFor(ofSeconds(1));
    }

    private void restartAll() {
        farm.producers().forEach(machine -> machine.life().kill());
        farm.producers().forEach(Machine::start);
        farm.site.awaitReady();
    }

    private static RouteNews raise(String key, String building) {
        var alarm = new RoutedAlarm(key, "alarm-" + key, false, "warm", key, key, "warning", key, 0, Fields.EMPTY);
        return new RouteNews.Covered(
                "cold-store", new GroupKey(List.of("building"), List.of(building)), alarm, null, false);
    }

    private static RouteNews clear(String key) {
        return new RouteNews.Cleared(key, "alarm-" + key, key, 0, null);
    }

    /** As two deciders do. */
    private void send(RouteNews... news) {
        Signal.Final[] finals = Stream.of(news)
                .map(one -> new Signal.Final(new Position(0, ++offset, 0), one, farm.now()))
                .toArray(Signal.Final[]::new);
        farm.send("1", finals);
        farm.send("1", finals);
    }

    /** The messages that got through. */
    private List<String> told() {
        return farm.hits.stream()
                .filter(hit -> hit.answer().equals(OK))
                .map(hit ->
                        hit.path() + " " + farm.sent.get(hit.composite()).data().get("title"))
                .toList();
    }
}
