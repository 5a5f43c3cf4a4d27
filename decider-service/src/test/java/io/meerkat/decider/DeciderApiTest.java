package io.meerkat.decider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.MessageId;
import io.meerkat.bus.Topic;
import io.meerkat.host.testing.Waiting;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Signal;
import io.meerkat.messages.Stamp;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.event.Acknowledgement;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Node;
import io.meerkat.service.testing.Response;
import io.meerkat.service.testing.RunningService;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test uses rules and types of its own, so that they can share one service. */
class DeciderApiTest {
    private static Rig rig;
    private static RunningService decider;

    @BeforeAll
    static void start(@TempDir Path folder) {
        rig = Rig.in(folder, Map.of());
        decider = rig.decider();
    }

    @AfterAll
    static void stop() {
        rig.close();
    }

    @Test
    void aMatchGoesOutAsAFinalWithItsPositionAndActions() {
        decider.put("/api/v1/rules/pair", "pattern: [{name: a, type: p, times: 2}]\nactions: [water]")
                .expect(201);

        Stream.of("x", "y", "y", "x").forEach(source -> rig.receives("p", source, Map.of()));

        List<Signal.Final> finals = rig.finals("pair", 2);
        assertThat(finals).extracting(signal -> signal.composite().key()).containsExactly("y", "x");
        assertThat(finals.get(0).position()).isLessThan(finals.get(1).position());
        assertThat(finals.get(0).actions()).containsExactly("water");
    }

    @Test
    void onlyMutingDisablingAndDeletingARuleCancelItsActions() {
        String rule = "pattern: [{name: a, type: halted}]\n";
        decider.put("/api/v1/rules/halted", rule).expect(201);
        decider.put("/api/v1/rules/halted", rule + "severity: info").expect(200);
        decider.post("/api/v1/rules/halted/mute?for=1h&key=x", "").expect(200);
        decider.delete("/api/v1/rules/halted/mute?key=x");
        decider.put("/api/v1/rules/halted", rule + "enabled: false").expect(200);
        decider.put("/api/v1/rules/halted", rule + "enabled: false\nseverity: info")
                .expect(200);
        decider.delete("/api/v1/rules/halted").expect(204);

        await().atMost(Waiting.PATIENCE)
                .untilAsserted(() -> assertThat(decider.messages(Topic.SIGNALS, Signal.Cancel.class))
                        .filteredOn(cancel -> cancel.rule().equals("halted"))
                        .map(cancel -> cancel.reason() + " " + cancel.key())
                        .containsExactly("MUTED x", "DISABLED null", "DELETED null"));
    }

    @Test
    void aWriteWarnsOfMisspellingsAndSaysWhatBecameOfTheState() {
        rig.receives("cold", "s", Map.of("temp", 9.0));

        Response created = decider.put("/api/v1/rules/typo", "type: cold\nwhen: tmep > 8\nactions: [pgae]")
                .expect(201);
        Response kept =
                decider.put("/api/v1/rules/typo", "type: cold\nwhen: temp > 8").expect(200);
        Response reset = decider.put("/api/v1/rules/typo", "type: cold\nwhen: temp > 8\nper: []")
                .expect(200);

        assertThat(created.json().get("warnings"))
                .isEqualTo(List.of(
                        "no event of type cold has had a field 'tmep'; did you mean 'temp'?",
                        "there is no action 'pgae'"));
        assertThat(kept.text()).contains("\"state\":\"kept\"", "\"warnings\":[]");
        assertThat(reset.text()).contains("\"state\":\"reset\"", "the rule's per changed");
    }

    @Test
    void aReadShowsTheClientsOwnWriteAndAddsNothingToTheLog() {
        decider.put("/api/v1/rules/thawed", "type: thawed\nwhen: v > 8").expect(201);
        rig.receives("thawed", "freezer-9", Map.of("v", 9.0));
        Optional<MessageId> end = decider.bus().lastStored(Topic.LOG);

        for (String route : List.of("alarms?rule=thawed", "sources?type=thawed")) {
            assertThat(decider.get("/api/v1/" + route).expect(200).text()).contains("freezer-9");
        }

        assertThat(decider.bus().lastStored(Topic.LOG)).isEqualTo(end);
    }

    @Test
    void theLogServesEachReadingOnceToChartsExportsAndBacktests() {
        var stamp = new Stamp("receiver", Rig.START, 0, List.of());
        List<Reading> readings = IntStream.range(0, 300)
                .mapToObj(i -> new Reading(
                        "e" + i, "logged", "é\"" + i % 2, Rig.START - 300 + i, Fields.of(Map.of("v", (double) i))))
                .toList();
        var batch = new LogRecord.EventBatch(stamp, rig.sequence().getAndAdd(300), readings, true);
        decider.publish(Topic.LOG, batch);
        decider.publish(Topic.LOG, new LogRecord.Spooled(stamp, List.of(), false, false, 0, List.of(batch)));
        rig.receives(readings.subList(0, 10));

        Node export = Node.root(decider.get("/api/v1/readings?source=%C3%A9%221&since=1h")
                .expect(200)
                .json());
        Node chart = Node.root(decider.get("/api/v1/sources/readings?source=%C3%A9%221")
                .expect(200)
                .json());
        Node tried =
                Node.root(decider.post("/api/v1/backtests", """
since: 1h
definitions: [{kind: rule, name: all, pattern: [{name: it, type: logged}]}]
""").expect(200).json());

        assertThat(export.get("readings")
                        .items(each -> each.get("data").get("v").number()))
                .isEqualTo(IntStream.range(0, 150).mapToObj(i -> 2.0 * i + 1).toList());
        assertThat(chart.get("items").items().get(0).get("points").items()).hasSize(150);
        assertThat(tried.get("composites").items()).hasSize(300);
        assertThat(Stream.of(export, chart, tried))
                .allMatch(answer -> answer.get("log").get("complete").flag());
        assertThat(decider.get("/api/v1/readings?until=1h").expect(200).json()).containsEntry("readings", List.of());
        assertThat(decider.get("/api/v1/readings?since=2999-01-01T00:00:00Z")
                        .expect(400)
                        .text())
                .contains("in the future");
        assertThat(decider.post(
                                "/api/v1/backtests",
                                "{since: 1h, definitions: [{kind: rule, name: r, type: rule.none, when: v > 1}]}")
                        .expect(400)
                        .json()
                        .get("detail"))
                .asString()
                .contains("there is no rule 'none'");
    }

    @Test
    void aRuleCanBeRolledBack() {
        decider.put("/api/v1/rules/tuned", "type: tuned\nwhen: v > 8").expect(201);
        decider.post("/api/v1/rules/tuned/rollback", "").expect(404);
        decider.put("/api/v1/rules/tuned", "type: tuned\nwhen: v > 80").expect(200);

        Response back = decider.post("/api/v1/rules/tuned/rollback", "").expect(200);
        rig.receives("tuned", "s", Map.of("v", 9.0));

        assertThat(back.json())
                .containsEntry("when", "v > 8")
                .containsEntry("version", 3.0)
                .containsKey("change");
        assertThat(rig.finals("tuned", 1).get(0).composite().ruleVersion()).isEqualTo(3);
        assertThat(decider.get("/api/v1/rules/tuned/versions").items())
                .extracting(each -> each.get("when"))
                .containsExactly("v > 8", "v > 80", "v > 8");
        assertThat(decider.post("/api/v1/rules/tuned/rollback?version=2", "")
                        .expect(200)
                        .json())
                .containsEntry("when", "v > 80");
    }

    @Test
    void aBadRuleOrACycleIsRefusedAndNotApplied() {
        decider.put("/api/v1/rules/ping", "type: rule.pong\nwhen: 'true'").expect(201);

        assertThat(decider.put("/api/v1/rules/pong", "type: rule.ping\nwhen: 'true'")
                        .expect(400)
                        .detail())
                .contains("pong <- ping <- pong");
        assertThat(decider.put("/api/v1/rules/pong", "type: t\nwhen: v >")
                        .expect(400)
                        .json())
                .containsEntry("field", "when")
                .containsEntry("column", 4.0);
        decider.get("/api/v1/rules/pong/explain").expect(404);
    }

    @Test
    void anAlarmIsExplainedListedAcknowledgedAndRetired() {
        decider.put("/api/v1/rules/warm", "type: w\nwhen: v > 8\nmessage: '{source} is at {v}'")
                .expect(201);
        Stream.of("a/1 é", "b").forEach(source -> rig.receives("w", source, Map.of("v", 9.1)));
        rig.finals("warm", 2);

        Map<String, Object> alarm = decider.get("/api/v1/alarms?rule=warm&key=a%2F1%20%C3%A9")
                .items()
                .get(0);
        assertThat(alarm).containsEntry("message", "a/1 é is at 9.1").containsEntry("acknowledged", false);
        assertThat(decider.post("/api/v1/alarms/" + alarm.get("id") + "/ack", "")
                        .expect(200)
                        .json())
                .containsEntry("acknowledged", true);
        for (String nothing : List.of("{}", "null", " \n")) {
            decider.post("/api/v1/alarms/" + alarm.get("id") + "/ack", nothing).expect(200);
        }
        assertThat(decider.get("/api/v1/rules/warm/explain?key=a%2F1%20%C3%A9").json())
                .containsEntry(
                        "summary", "v > 8 is true (9.1); raised at 10:00 and acknowledged by local (times in UTC)");

        assertThat(decider.post("/api/v1/sources/retire?source=b", "")
                        .expect(200)
                        .json())
                .containsEntry("retired", 1.0);
        decider.post("/api/v1/rules/warm/retire?key=a%2F1%20%C3%A9", "").expect(200);
        decider.post("/api/v1/rules/warm/retire?key=b", "").expect(404);
        decider.post("/api/v1/alarms/" + alarm.get("id") + "/ack", "").expect(404);
        assertThat(rig.finals("warm", 5).subList(3, 5))
                .allMatch(signal ->
                        "the key was retired".equals(signal.composite().reason()));
    }

    @Test
    void aFieldsLimitsAreThoseOfItsKeyNow() {
        decider.put("/api/v1/tables/tanks", "{rows: [{source: tank-1, most: 4, site: east}]}")
                .expect(201);
        decider.put("/api/v1/rules/tank", """
                type: tank
                when: v > most + 1 or avg(v over 5m) < -2 or sum(v over 5m) > 99""").expect(201);
        rig.receives("tank", "tank-1", Map.of("v", 9.0));
        rig.finals("tank", 1);

        assertThat(decider.get("/api/v1/rules/tank/limits?key=tank-1").text())
                .isEqualTo("{\"fields\":[{\"type\":\"tank\",\"field\":\"v\",\"limits\":["
                        + "{\"expression\":\"most + 1\",\"value\":5.0},{\"expression\":\"-2\",\"value\":-2.0}]}]}");
        assertThat(decider.get("/api/v1/alarms?field=site&value=east").items()).hasSize(1);
        decider.put("/api/v1/tables/tanks", "{rows: [{source: tank-1, most: 4, site: west}]}")
                .expect(200);
        assertThat(decider.get("/api/v1/alarms?field=site&value=west").items()).hasSize(1);
        List.of("rules/tank", "tables/tanks")
                .forEach(path -> decider.delete("/api/v1/" + path).expect(204));
    }

    @Test
    void aMutedRuleRaisesWhenItIsUnmuted() {
        decider.put("/api/v1/rules/hush", "type: h\nwhen: v > 8").expect(201);
        rig.receives("h", "s", Map.of("v", 1.0));
        assertThat(decider.post("/api/v1/rules/hush/mute?for=soon", "")
                        .expect(400)
                        .detail())
                .startsWith("for: 'soon' is not a duration");
        assertThat(decider.post("/api/v1/rules/hush/mute?for=2h", "")
                        .expect(200)
                        .json())
                .containsEntry("until", "2026-01-05T12:00:00Z");

        rig.receives("h", "s", Map.of("v", 9.0));
        assertThat(decider.get("/api/v1/mutes").items())
                .extracting(mute -> mute.get("rule"))
                .containsExactly("hush");
        assertThat(decider.get("/api/v1/rules/hush/status").json()).containsEntry("fired", 0.0);
        decider.delete("/api/v1/rules/hush/mute").expect(204);

        assertThat(rig.finals("hush", 1)).hasSize(1);
        assertThat(decider.get("/api/v1/mutes").items()).isEmpty();
    }

    @Test
    void aValueIsMutedInAllRulesAndManyAlarmsAreAcknowledgedAtOnce() {
        decider.put("/api/v1/rules/bays", "{type: bay, per: [hall, source], when: v > 8}")
                .expect(201);
        assertThat(decider.post("/api/v1/mutes?field=hal&value=east&for=1h", "")
                        .expect(400)
                        .detail())
                .contains("'hall'");
        assertThat(decider.post("/api/v1/mutes?field=hall&value=east&for=1h&reason=paint", "")
                        .expect(200)
                        .json())
                .containsEntry("by", "local")
                .containsEntry("reason", "paint");
        rig.receives("bay", "bay-1", Map.of("v", 9.0, "hall", "east"));
        rig.receives("bay", "bay-2", Map.of("v", 9.0, "hall", "east"));
        rig.receives("bay", "bay-3", Map.of("v", 9.0, "hall", "west"));
        assertThat(decider.get("/api/v1/alarms?rule=bays").items()).hasSize(1);
        decider.delete("/api/v1/mutes?field=hall&value=east").expect(204);
        decider.delete("/api/v1/mutes?field=hall&value=east").expect(404);

        decider.post("/api/v1/alarms/any/ack", "{notes: lost}").expect(400);
        decider.post("/api/v1/mutes?rule=bays&field=hall&for=1h", "").expect(400);
        decider.post("/api/v1/alarms/ack", "{note: all of them?}").expect(400);
        decider.post("/api/v1/alarms/ack", "{rule: bays, verdict: maybe}").expect(400);
        decider.post("/api/v1/alarms/ack", "{rule: bays, note: " + "x".repeat(501) + "}")
                .expect(400);
        assertThat(decider.post("/api/v1/alarms/ack", "{ids: []}").expect(200).json())
                .containsEntry("acknowledged", 0.0);
        assertThat(decider.post("/api/v1/alarms/ack", "{ids: [gone]}")
                        .expect(200)
                        .json())
                .containsEntry("notActive", List.of("gone"));
        assertThat(decider.post("/api/v1/alarms/ack", "{where: {hall: east}, note: paint, verdict: false alarm}")
                        .expect(200)
                        .json())
                .containsEntry("acknowledged", 2.0);

        assertThat(rig.finals("bays", 5).subList(3, 5))
                .allMatch(signal -> signal.composite().key().startsWith("east/")
                        && new Acknowledgement("local", "paint", "false-alarm")
                                .equals(signal.composite().acknowledgement()));
        Object west = decider.get("/api/v1/alarms?field=hall&value=west")
                .items()
                .get(0)
                .get("id");
        assertThat(decider.post("/api/v1/alarms/" + west + "/ack", "{note: Draught, verdict: false-alarm}")
                        .expect(200)
                        .json())
                .containsEntry("acknowledgement", Map.of("by", "local", "note", "Draught", "verdict", "false-alarm"));
        assertThat(decider.get("/api/v1/alarms/ids?search=draught%20BAY").json())
                .containsEntry("ids", List.of(west));
        for (String mistake : List.of("state=open", "field=hal", "value=west", "groupBy=hal")) {
            decider.get("/api/v1/alarms/counts?" + mistake).expect(400);
        }
        decider.delete("/api/v1/rules/bays").expect(204);
    }

    @Test
    void mutingAKeyThatDoesNotExistWarnsOfTheNearest() {
        decider.put("/api/v1/rules/near", "type: near\nwhen: v > 8").expect(201);
        rig.receives("near", "freezer-1", Map.of("v", 1.0));

        assertThat(decider.post("/api/v1/rules/near/mute?for=1h&key=frezer-1", "")
                        .expect(200)
                        .json())
                .containsEntry(
                        "warnings", List.of("the rule 'near' has seen no key 'frezer-1'; the nearest is 'freezer-1'"));
        assertThat(decider.post("/api/v1/rules/near/mute?for=1h&key=freezer-1", "")
                        .expect(200)
                        .json())
                .containsEntry("warnings", List.of());

        decider.delete("/api/v1/rules/near").expect(204);
    }

    @Test
    void meerkatsOwnAlarmsAreListedExplainedAndMutedLikeAnyOther() {
        decider.put("/api/v1/rules/cramped", "type: cramped\nsilentFor: 1h\nmaxKeys: 1")
                .expect(201);

        Stream.of("first", "second").forEach(source -> rig.receives("cramped", source, Map.of()));

        assertThat(rig.finals("meerkat.refused", 1).get(0).composite().key()).isEqualTo("cramped");
        assertThat(decider.get("/api/v1/alarms?rule=meerkat.refused").items()).hasSize(1);
        assertThat(decider.get("/api/v1/rules/meerkat.refused/explain")
                        .expect(200)
                        .text())
                .contains("raised at");
        assertThat(decider.get("/api/v1/rules/meerkat.late/status").expect(200).json())
                .containsEntry("activeAlarms", 0.0);
        decider.get("/api/v1/rules/meerkat.lat/status").expect(404);
        decider.post("/api/v1/rules/meerkat.refused/mute?for=1h", "").expect(200);
        decider.delete("/api/v1/rules/meerkat.refused/mute").expect(204);
    }

    @Test
    void theBudgetIsSetThroughTheLogAndShowsUseByRule() {
        decider.put("/api/v1/rules/weighed", "type: weighed\nwhen: v > 8").expect(201);
        rig.receives("weighed", "s", Map.of("v", 1.0));
        assertThat(decider.put("/api/v1/budget", "mebibytes: 0").expect(400).detail())
                .startsWith("mebibytes: ");
        assertThat(decider.put("/api/v1/budget", "mebibytes: 1000000")
                        .expect(400)
                        .detail())
                .contains("heap");
        decider.put("/api/v1/budget", "bytes: 5").expect(400);

        assertThat(decider.put("/api/v1/budget", "mebibytes: 16\nsteps: 500000")
                        .expect(200)
                        .json())
                .containsEntry("mebibytes", 16.0)
                .containsEntry("steps", 500_000.0);
        assertThat(Node.root(decider.get("/api/v1/budget").json())
                        .get("rules")
                        .get("weighed")
                        .number())
                .isBetween(200.0, 2000.0);
        assertThat(decider.put("/api/v1/budget", "{}").expect(200).json()).containsEntry("mebibytes", 32.0);
    }

    @Test
    void aMisspeltOrMisplacedParameterDoesNotWidenACommand() {
        decider.put("/api/v1/rules/narrow", "type: n\nwhen: v > 8").expect(201);
        decider.put("/api/v1/rules/narrow", "type: n\nwhen: v > 9").expect(200);

        assertThat(decider.post("/api/v1/rules/narrow/mute?for=1h&kye=x", "")
                        .expect(400)
                        .detail())
                .startsWith("kye: unknown query parameter");
        assertThat(decider.post("/api/v1/rules/narrow/mute?for=1h", "key=x")
                        .expect(400)
                        .detail())
                .contains("takes no body");
        decider.delete("/api/v1/rules/narrow/mute?kye=x").expect(400);
        assertThat(decider.get("/api/v1/alarms?ruel=x").expect(400).detail())
                .isEqualTo("ruel: unknown query parameter; did you mean 'rule'?");
        assertThat(decider.get("/api/v1/alarms?page=2").expect(400).detail())
                .isEqualTo("page: unknown query parameter; this route takes rule, key, source, severity, state, field,"
                        + " value, search, own, sort, limit and cursor");
        decider.post("/api/v1/rules/narrow/rollback?to=1", "").expect(400);

        assertThat(decider.get("/api/v1/mutes").text()).doesNotContain("narrow");
        assertThat(decider.get("/api/v1/rules/narrow").json()).containsEntry("version", 2.0);
    }

    @Test
    void alarmsArePagedInEitherOrderWithAFilter() {
        decider.put("/api/v1/rules/paged-mild", "{type: paged, when: x > 0, severity: info}")
                .expect(201);
        decider.put("/api/v1/rules/paged-grave", "{type: paged, when: x > 1, severity: critical}")
                .expect(201);
        IntStream.range(0, 200).forEach(i -> rig.receives("paged", "s" + i, Map.of("x", 1.0 + i % 2)));
        rig.finals("paged-mild", 200);
        rig.finals("paged-grave", 100);
        Comparator<Map<String, Object>> byTime =
                Comparator.comparing(alarm -> Instant.parse((String) alarm.get("raisedAt")));
        Comparator<Map<String, Object>> bySeverity = Comparator.comparing(alarm -> (String) alarm.get("severity"));

        Map.of("age", byTime, "severity", bySeverity.thenComparing(byTime.reversed()))
                .forEach((sort, order) -> {
                    List<Map<String, Object>> alarms = new ArrayList<>();
                    for (Object cursor = ""; cursor != null; ) {
                        Response page =
                                decider.get("/api/v1/alarms?search=paged-&limit=40&sort=" + sort + "&cursor=" + cursor);
                        alarms.addAll(page.items());
                        cursor = page.json().get("next");
                    }
                    assertThat(alarms).hasSize(300).doesNotHaveDuplicates().isSortedAccordingTo(order);
                });
        decider.get("/api/v1/alarms?cursor=MTp4").expect(400);
        decider.delete("/api/v1/rules/paged-mild").expect(204);
        decider.delete("/api/v1/rules/paged-grave").expect(204);
    }

    @Test
    void runsArePagedAndSignalsAreStreamedWithoutBeingStored() {
        decider.put("/api/v1/rules/traced", "pattern: [{name: a, type: ta}, {name: b, type: tb}]")
                .expect(201);

        try (Stream<String> lines = decider.lines("/api/v1/rules/traced/signals")) {
            IntStream.range(0, 3).forEach(i -> rig.receives("ta", "s" + i, Map.of()));
            Response first = decider.get("/api/v1/rules/traced/runs?limit=2");
            Response second = decider.get(
                    "/api/v1/rules/traced/runs?limit=2&cursor=" + first.json().get("next"));
            assertThat(Stream.concat(first.items().stream(), second.items().stream()))
                    .extracting(run -> run.get("key"))
                    .containsExactly("s0", "s1", "s2");
            rig.receives("tb", "s1", Map.of());

            assertThat(lines.filter(line -> line.startsWith("event:"))
                            .limit(5)
                            .map(line -> line.substring(6).strip()))
                    .containsExactly("CLONE", "CLONE", "CLONE", "TRANSITION", "FINAL");
        }
        rig.finals("traced", 1);
        assertThat(decider.messages(Topic.SIGNALS, Signal.RunChanged.class)).isEmpty();
    }

    @Test
    void thresholdsInForceAreListed() {
        Definition model =
                Definition.parse(Map.of("kind", "model", "name", "road", "type", "traffic", "features", "speed"));
        decider.publish(Topic.LOG, LogRecord.DefinitionChange.put("first", model));
        var entry = new LogRecord.Thresholds.Entry("6890", "all", Map.of("speed", 48.5));

        decider.publish(Topic.LOG, new LogRecord.Thresholds("road", "first", false, List.of(entry)));

        await().atMost(Waiting.PATIENCE)
                .untilAsserted(() -> assertThat(
                                decider.get("/api/v1/thresholds?model=road").text())
                        .contains("\"key\":\"6890\"", "\"thresholds\":{\"speed\":48.5}"));
    }

    @Test
    void aBacktestAnswersWithItsCompositesAndTouchesNothing() {
        String body = """
                {"definitions": [{"kind": "rule", "name": "tried", "type": "t", "when": "v > 8", "for": "20m"}],
                 "events": [{"type": "t", "source": "s", "time": "2026-01-05T10:00:00Z", "v": 9.1}], "until": "2026-01-05T11:00:00Z"}""";

        assertThat(decider.post("/api/v1/backtests", body).expect(200).text())
                .contains("\"time\":\"2026-01-05T10:20:00Z\"", "\"events\":1");
        assertThat(decider.post("/api/v1/backtests", body.replace("20m", "20"))
                        .expect(400)
                        .json())
                .containsEntry("field", "definitions[0].for");
        decider.get("/api/v1/rules/tried").expect(404);
    }

    @Test
    void aRegisteredRuleCanBeBacktestedAsItIsServed() {
        decider.put("/api/v1/rules/served", "{type: served, when: v > 8}").expect(201);
        String body =
                """
                {"definitions": [%s], "events": [{"type": "served", "source": "s", "time": "2026-01-05T10:00:00Z", "v": 9}]}""".formatted(decider.get("/api/v1/rules/served").expect(200).text());

        assertThat(decider.post("/api/v1/backtests", body).expect(200).text()).contains("\"state\":\"raised\"");
    }

    @Test
    void aMatchTooLargeForAMessageStillGoesOut() {
        decider.put(
                        "/api/v1/rules/huge",
                        "pattern: [{name: a, type: huge, times: 90, repeatContiguity: strict}]\nsingleton: true")
                .expect(201);
        Reading large = new Reading(null, "huge", "s", null, Fields.of(Map.of("blob", "x".repeat(60_000))));

        IntStream.range(0, 3).forEach(i -> rig.receives(Collections.nCopies(30, large)));

        CompositeEvent composite = rig.finals("huge", 1).get(0).composite();
        assertThat(composite.steps().get("a")).hasSize(2);
        assertThat(composite.reason()).contains("too large");
    }

    @Test
    void aCheckNamesTheLineOrKnowsWhatTheFileItselfDefines() {
        String rule =
                "kind: rule\nname: checked\ntype: unheard\nwhen: v > threshold(\"beside\").v\nactions: [absent]\n";

        Response bad = decider.post("/api/v1/checks", rule + "for: soon").expect(400);
        Response good = decider.post(
                        "/api/v1/checks", rule + "---\n{kind: model, name: beside, type: unheard, features: [v]}")
                .expect(200);

        assertThat(bad.json()).containsEntry("line", 6.0).containsEntry("field", "for");
        assertThat(good.text())
                .contains("there is no action 'absent'", "\"form\":\"condition\"")
                .doesNotContain("there is no model");
        decider.get("/api/v1/rules/checked").expect(404);
    }

    @Test
    void aBacktestOfAFileNamesABadRowOrSkipsIt() {
        String request = """
                {definitions: [{kind: input, name: in, type: t, time: "{at}"}, {kind: rule, name: r, type: t, when: v > 1}],
                 file: {base64: "%s", skipBadRows: %s}}""";
        String file = Base64.getEncoder()
                .encodeToString("at,v\n2026-01-05 10:00,0\nnoon,1\n2026-01-05 10:02,2\n".getBytes(UTF_8));

        assertThat(decider.post("/api/v1/backtests", "---\n" + request.formatted(file, false))
                        .expect(400)
                        .detail())
                .startsWith("the file, line 3");
        assertThat(decider.post("/api/v1/backtests", "---\n" + request.formatted(file, true))
                        .expect(200)
                        .text())
                .contains("bad rows were skipped: 1 of 3", "\"state\":\"raised\"")
                .doesNotContain("series");
        assertThat(decider.post("/api/v1/backtests", "---\n" + request.formatted("?", true))
                        .expect(400)
                        .detail())
                .startsWith("file.base64");
    }
}
