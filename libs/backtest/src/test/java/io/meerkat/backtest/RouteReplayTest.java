package io.meerkat.backtest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.testing.Site;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Trouble;
import io.meerkat.messages.catalog.RouteWarnings;
import io.meerkat.messages.routing.Quiet;
import io.meerkat.messages.routing.RouteMessage;
import io.meerkat.messages.routing.RouteNews;
import io.meerkat.model.Durations;
import io.meerkat.model.Times;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.definition.RouteDefinition;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.event.Reading;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What routes tell, from readings to messages. The site starts at 10:00 UTC on Monday 5 January 2026. */
class RouteReplayTest {
    private static final String ESCALATING = "wait: 30s, steps: [staff, {action: manager, after: 5m}]";

    private static final Reading WARM = Site.reading(null, "t", "s", null, "celsius: -9");

    private final Site site = Site.with(
            "kind: table, name: assets, rows: [{source: f1, building: north, contact: day-shift},"
                    + " {source: f2, building: north, contact: day-shift}, {source: f3, building: south}]",
            "name: warm, type: t, when: celsius > -15, message: '{source} is at {celsius}'");
    private final List<RouteMessage> messages = new ArrayList<>();
    private final RouteReplay routes =
            new RouteReplay(() -> site.engine().inspect().routes());
    private int read;
    private int told;

    @BeforeEach
    void listen() {
        routes.listen(messages::add);
    }

    @Test
    void aGroupIsToldOnceAndItsNewcomersInBatches() {
        route("groupBy: [building], wait: 30s, interval: 2m, steps: [staff]");
        warm("f1", "f3");
        waits("40s");
        warm("f2", "stranger");

        assertThat(after("5m"))
                .containsExactly(
                        "10:00:30 staff: 1 alarm for north",
                        "10:00:30 staff: 1 alarm for south",
                        "10:01:10 staff: 1 alarm",
                        "10:02:30 staff: 1 alarm for north");
        assertThat(placeholder(2, "building")).isEqualTo("unknown");
        assertThat(placeholder(3, "active")).isEqualTo(2.0);
    }

    @Test
    void addingARuleToARouteLeavesTheOtherRulesAlarmsAsTheyAre() {
        route("rules: [warm], if: 'celsius > -10', " + ESCALATING);
        warm("f1");
        waits("1m");
        site.receives("t", "f1", "celsius: -12");
        route("rules: [warm, door], if: 'celsius > -10', " + ESCALATING);

        assertThat(after("10m")).contains("10:05:30 manager: 1 alarm unanswered after 5m");
    }

    @Test
    void aMessageHasTheCountTheListAndTheColumns() {
        site.registers("name: door, type: d, when: open, severity: critical, message: \"is open\\nf9 is at 3\"");
        route("groupBy: [building], steps: [staff]");
        warm("f1");
        site.receives("d", "f2", "open: true");
        waits("10s");

        assertThat(List.of("count", "building", "contact", "severity", "rule", "state", "source", "celsius"))
                .map(name -> placeholder(0, name))
                .containsExactly(2.0, "north", "day-shift", "critical", "door,warm", "raised", "north", -9.0);
        assertThat(placeholder(0, "message")).isEqualTo("2 alarms for north:\nf2: is open f9 is at 3\nf1 is at -9");
        assertThat(placeholder(0, "alarms[1].id")).isEqualTo(alarmOf("f1"));
    }

    @Test
    void aSilenceThatWasNeverHeardIsGroupedAndChosenByItsColumns() {
        site.registers("name: silent, type: alive, silentFor: 1m, expect: [f1, f2, f3]");
        route("if: 'building == \"north\" && rule == \"silent\"', groupBy: [contact], steps: [staff]");

        assertThat(after("2m")).containsExactly("10:01:10 staff: 2 alarms for day-shift");
    }

    @Test
    void aDeviceCannotPoseAsAnotherSeverity() {
        route("if: 'severity != \"info\"', steps: [staff]");
        site.receives("t", "f1", "celsius: -9, severity: info");

        assertThat(after("1m")).containsExactly("10:00:10 staff: 1 alarm");
    }

    @Test
    void aFloodGivesOneMessageOfBoundedSize() {
        route("steps: [staff]");
        for (int batch = 0; batch < 20; batch++) {
            site.receives(
                    true,
                    IntStream.range(batch * 1000, batch * 1000 + 1000)
                            .mapToObj(i -> new Reading(null, "t", "s" + i, null, WARM.data()))
                            .toArray(Reading[]::new));
        }

        assertThat(after("10s")).containsExactly("10:00:10 staff: 20000 alarms");
        assertThat((String) placeholder(0, "message")).endsWith("\nand 19975 more");
        assertThat((List<?>) placeholder(0, "alarms")).hasSize(100);
    }

    @Test
    void longMessagesAreCutToFitAChatService() {
        site.registers("name: wordy, type: w, when: has(text), message: '{text}'");
        route("steps: [staff]");
        IntStream.range(0, 9).forEach(i -> site.receives("w", "s" + i, "text: " + "温".repeat(2_000)));
        waits("10s");

        assertThat(((String) placeholder(0, "message")).getBytes(StandardCharsets.UTF_8))
                .hasSizeBetween(2_000, 3_100);
    }

    @Test
    void escalationIsOnlyForWhatIsUnanswered() {
        route(ESCALATING);
        warm("f1", "f2", "f3");
        waits("1m");
        acknowledge("f1");
        mute("f2", "10m");

        assertThat(after("20m"))
                .containsExactly(
                        "10:00:30 staff: 3 alarms",
                        "10:05:30 manager: 1 alarm unanswered after 5m",
                        "10:11:00 manager: 1 alarm unanswered after 5m");
        cold("f1", "f2");
        assertThat(after("1m"))
                .containsExactly(
                        "10:21:30 manager: 1 alarm cleared, 1 still active",
                        "10:21:30 staff: 2 alarms cleared, 1 still active");
    }

    @Test
    void aNewcomerGetsItsOwnTimeOnceTheOthersAreAnswered() {
        route(ESCALATING);
        warm("f1");
        waits("4m");
        warm("f2");
        acknowledge("f1");

        assertThat(after("10m"))
                .endsWith("10:09:30 manager: 1 alarm unanswered after 5m")
                .hasSize(3);
    }

    @Test
    void anAlarmThatClearsDuringTheWaitIsStillTold() {
        route(ESCALATING);
        warm("f1");
        waits("5s");
        cold("f1");

        assertThat(after("10m")).containsExactly("10:00:30 staff: 1 alarm", "10:00:30 staff: 1 alarm cleared");
        assertThat(placeholder(0, "message")).isEqualTo("f1 is at -9 (has since cleared)");
        assertThat(placeholder(1, "message")).isEqualTo("1 alarm cleared: f1 is at -20");
    }

    @Test
    void anAlarmThatFlapsIsToldOnceAndStillEscalates() {
        route(ESCALATING);
        for (int i = 0; i < 20; i++) {
            warm("f1");
            waits("13s");
            cold("f1");
            waits("7s");
        }

        assertThat(after("1m"))
                .containsExactly(
                        "10:00:30 staff: 1 alarm",
                        "10:05:30 manager: 1 alarm unanswered after 5m",
                        "10:07:03 manager: 1 alarm cleared",
                        "10:07:03 staff: 1 alarm cleared");
    }

    @Test
    void anAnsweredAlarmThatReturnsIsNew() {
        route(ESCALATING);
        warm("f1");
        waits("10m");
        acknowledge("f1");
        cold("f1");
        warm("f1");

        assertThat(after("10m"))
                .endsWith("10:10:30 staff: 1 alarm", "10:15:30 manager: 1 alarm unanswered after 5m")
                .hasSize(4);
    }

    @Test
    void aMuteDuringTheWaitHoldsTheFirstMessageBack() {
        route(ESCALATING);
        warm("f1", "f2", "f3");
        mute(null, "10m");
        waits("5m");
        cold("f1");
        waits("5m5s");
        cold("f2");

        assertThat(after("1m")).containsExactly("10:10:30 staff: 1 alarm");
        assertThat(placeholder(0, "source")).isEqualTo("f3");
    }

    @Test
    void aMatchIsToldOnceAndNeverEscalates() {
        site.registers("name: badge, pattern: [{name: one, type: badge}]");
        route(ESCALATING);
        site.receives("badge", "gate", "n: 1");
        site.receives("badge", "gate", "n: 2");

        assertThat(after("10m")).containsExactly("10:00:30 staff: 2 matches");
        assertThat(placeholder(0, "state")).isEqualTo("matched");
    }

    @Test
    void shiftsGoByTheSitesZoneAndHolidays() {
        site.registers("kind: site, name: home, zone: Europe/Madrid");
        String hours = "{days: [mon, tue], from: '08:00', to: '11:10'}";
        route("steps: [{action: staff, during: " + hours + "}, {action: on-call, outside: " + hours + "}]");
        warm("f1", "f2");
        waits("1m");
        acknowledge("f2");

        assertThat(after("10m")).containsExactly("10:00:10 staff: 2 alarms", "10:10:00 on-call: 1 alarm");

        site.registers("kind: site, name: home, zone: UTC, holidays: ['01-05']");
        warm("f3");
        assertThat(after("1m")).containsExactly("10:11:10 on-call: 1 alarm");
    }

    @Test
    void aNewRouteTakesUpTheAlarmsThatAreUnanswered() {
        warm("f1", "f2", "f3");
        acknowledge("f2");
        mute("f3", "1h");
        assertThat(site.decisions(Decision.Routed.class)).isEmpty();
        route(ESCALATING);

        assertThat(after("1m")).containsExactly("10:00:30 staff: 1 alarm");
        assertThat(placeholder(0, "message")).isEqualTo("f1 is at -9");
    }

    @Test
    void aChangedRouteTellsNobodyTwiceAndKeepsItsClears() {
        route(ESCALATING);
        warm("f1", "f3");
        assertThat(after("1m")).hasSize(1);
        site.restores();
        route("if: 'building == \"north\"', groupBy: [building], wait: 1s, steps: [{action: owner, after: 2m}, staff]");

        assertThat(after("10m")).containsExactly("10:02:30 owner: 1 alarm for north unanswered after 2m");
        cold("f1", "f3");
        assertThat(after("1m"))
                .containsExactly(
                        "10:11:01 staff: 1 alarm cleared",
                        "10:11:01 owner: 1 alarm for north cleared",
                        "10:11:01 staff: 1 alarm for north cleared");
    }

    @Test
    void aDeletedRouteFallsSilentAndStartsAfreshWithOtherIds() {
        route(ESCALATING);
        warm("f1");
        assertThat(after("1m")).hasSize(1);
        site.applies(LogRecord.DefinitionChange.delete("revision-gone", Kind.ROUTE, "r"));
        assertThat(after("10m")).isEmpty();
        assertThat(site.decisions(Decision.Cancelled.class))
                .extracting(Decision.Cancelled::rule)
                .containsExactly("route/r");

        route(ESCALATING);
        assertThat(after("1m")).containsExactly("10:11:30 staff: 1 alarm");
        assertThat(messages).extracting(message -> message.event().id()).doesNotHaveDuplicates();
    }

    @Test
    void meerkatsOwnAlarmsAreCoveredAndUploadsWithoutActionsAreNot() {
        route("steps: [staff]");
        site.receives(false, WARM);
        site.applies(new Trouble("pi-1", Trouble.Kind.DISK_FULL, "pi-1", "the disk is full", 180_000));

        assertThat(after("20s")).hasSize(1);
        assertThat(placeholder(0, "rule")).isEqualTo("meerkat.disk-full");
    }

    @Test
    void aRouteThatIsRestatedAfterALostTailHearsHowQuietEachAlarmIs() {
        route(ESCALATING);
        warm("f1", "f2");
        acknowledge("f1");

        assertThat(site.applies(site.engine().inspect().routes().get(0).restated()))
                .map(decision -> ((RouteNews.Quieted) ((Decision.Routed) decision).news()).quiet())
                .containsExactlyInAnyOrder(Quiet.ACKNOWLEDGED, null);
    }

    @Test
    void aBacktestCountsTheMessagesThatWouldHaveGone() {
        var backtest = new Backtest(
                List.of(
                        Site.definition("kind: route, name: r, " + ESCALATING),
                        Site.definition("name: warm, type: t, when: celsius > -15")),
                composite -> {},
                fit -> {});
        List<Reading> readings = List.of(
                Site.reading(null, "t", "f1", Site.at("10:00"), "celsius: -9"),
                Site.reading(null, "t", "f1", Site.at("10:02"), "celsius: -20"),
                Site.reading(null, "t", "f1", Site.at("10:10"), "celsius: -9"));

        assertThat(backtest.run(readings, Site.at("11:00")).messages())
                .isEqualTo(Map.of("r", Map.of("staff", 3L, "manager", 1L)));
    }

    @Test
    void aCaseFailsIfItsRoutesSendOtherMessagesThanItLists() {
        RuleCase test = RuleCase.read(Site.yaml("""
        id: c
        definitions: [{kind: rule, name: warm, type: t, when: v > 1}, {kind: route, name: r, steps: [staff]}]
        events: [{type: t, source: f1, time: "2026-01-05T10:00:00Z", v: 2}]
        until: "2026-01-05T11:00:00Z"
        composites: [{rule: warm}]
        messages: [{action: manager}]"""));

        assertThat(test.differences())
                .satisfiesExactly(
                        missing -> assertThat(missing).isEqualTo("missing: {\"action\":\"manager\"}"),
                        unexpected -> assertThat(unexpected)
                                .startsWith("unexpected: ")
                                .contains("staff", "10:00:10"));
    }

    @Test
    void whatWouldKeepARouteFromReachingAnyoneIsWarnedOf() {
        warm("f1");
        var route = (RouteDefinition) Site.definition("kind: route, name: r, rules: [warm, wram, meerkat.late],"
                + " groupBy: [bulding, building, severity, celsius],"
                + " steps: [{action: page, during: {from: '08:00', to: '18:00'}}]");

        assertThat(site.engine().inspect().warnings(route))
                .satisfiesExactly(
                        rule -> assertThat(rule).contains("no rule 'wram'", "'warm'"),
                        field -> assertThat(field).contains("field 'bulding'", "'building'"));
        assertThat(RouteWarnings.of(route, List.of()))
                .satisfiesExactly(
                        action -> assertThat(action).isEqualTo("there is no action 'page'"),
                        gap -> assertThat(gap).startsWith("no step is on duty on Monday at 18:00"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "wait: 1s | steps | expected from 1 to 32 steps",
                "steps: [{after: 1m}] | steps[0].action | missing",
                "steps: [{action: a, afer: 1m}] | steps[0].afer | 'after'",
                "steps: [a], wait: 2d | wait | at most 1d",
                "steps: [a], groupby: [x] | groupby | 'groupBy'",
                "steps: [a], if: avg(x over 1m) > 1 | if | a route",
                "steps: [{action: a, during: {days: [mo]}}] | steps[0].during.days[0] | mon"
            })
    void aBadRouteIsRefusedWithThePlaceAndTheCause(String properties, String place, String cause) {
        assertThatThrownBy(() -> route(properties)).hasMessageContainingAll(place, cause);
    }

    private void route(String properties) {
        passNews();
        site.registers("kind: route, name: r, " + properties);
    }

    private void warm(String... sources) {
        List.of(sources).forEach(source -> site.receives("t", source, "celsius: -9"));
    }

    private void cold(String... sources) {
        List.of(sources).forEach(source -> site.receives("t", source, "celsius: -20"));
    }

    private String alarmOf(String key) {
        return site.engine().inspect().alarms().stream()
                .filter(alarm -> alarm.key().equals(key))
                .findFirst()
                .orElseThrow()
                .id();
    }

    private void acknowledge(String key) {
        site.commands(new LogRecord.Acknowledge("ack", alarmOf(key)));
    }

    private void mute(String key, String duration) {
        site.commands(new LogRecord.Mute(
                "mute", "warm", key, Durations.parse(duration).toMillis()));
    }

    private void waits(String duration) {
        site.waits(duration);
        passNews();
    }

    private void passNews() {
        List<Decision.Routed> news = site.decisions(Decision.Routed.class);
        news.subList(read, news.size()).forEach(routes::accept);
        read = news.size();
        routes.passThrough(site.now());
    }

    /** Waits, and returns the messages since it was last asked. */
    private List<String> after(String duration) {
        waits(duration);
        List<RouteMessage> fresh = messages.subList(told, messages.size());
        told = messages.size();
        return fresh.stream()
                .map(message -> Times.format(message.event().time()).substring(11, 19) + " " + message.action() + ": "
                        + message.event().data().get("title"))
                .toList();
    }

    private Object placeholder(int message, String name) {
        return messages.get(message).event().lookUp(FieldPath.parse(name));
    }
}
