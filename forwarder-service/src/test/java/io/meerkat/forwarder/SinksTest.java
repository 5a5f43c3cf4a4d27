package io.meerkat.forwarder;

import static io.meerkat.connectors.testing.Composites.alarm;
import static io.meerkat.connectors.testing.Composites.inhibited;
import static io.meerkat.host.testing.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Topic;
import io.meerkat.connectors.testing.CallFixture;
import io.meerkat.connectors.testing.ServerProgram;
import io.meerkat.connectors.testing.Target;
import io.meerkat.connectors.testing.mqtt.Mosquitto;
import io.meerkat.host.testing.Waiting;
import io.meerkat.messages.AlarmNotice;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.CompositeEvent.State;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.service.testing.RunningService;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** History is kept for a second here, so every test also shows that retention takes nothing that a sink needs. */
class SinksTest {
    private static final String ODD_KEY = "Kühl/#+ \"{{ 7 }}\"";

    private static RunningForwarder forwarder;
    private static RunningService service;
    private static Target target;

    @BeforeAll
    static void start(@TempDir Path folder) {
        target = new Target();
        forwarder = RunningForwarder.start(
                folder,
                Map.of(
                        "meerkat.history.retention", "1s",
                        "meerkat.sinks.backoff", "10ms",
                        "meerkat.sinks.drain", "1m",
                        "meerkat.sinks.max-backoff", "100ms"));
        service = forwarder.service();
    }

    @AfterAll
    static void stop() {
        target.close();
        forwarder.close();
    }

    @Test
    void aSinkGetsItsRulesFromItsRegistrationOn() {
        define("witness", "wanted", target.url("/witness"));
        forwarder.publish("wanted", "w0");
        awaitDelivered(target, "/witness", "w0");

        define("archive", "wanted also", target.url("/archive"));
        forwarder.publish("wanted", "w1");
        forwarder.publish("unwanted", "u1");
        forwarder.publish("also", "w2");

        awaitDelivered(target, "/archive", "w1", "w2");
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(status("archive"))
                        .containsEntry("state", "idle")
                        .containsEntry("lag", 0.0)
                        .containsEntry("delivered", 2.0)
                        .doesNotContainKey("lastError"));
    }

    @Test
    void onlyASinkThatAsksGetsAcknowledgements() {
        define("pager", "answered", target.url("/pager"));
        service.put(
                        "/api/v1/sinks/log",
                        "{rules: [answered], acknowledgements: true, http: {url: '" + target.url("/log") + "'}}")
                .expect(201);
        String[] ids = Stream.of(State.RAISED, State.ACKNOWLEDGED, State.CLEARED)
                .map(state -> alarm("answered", "f1", state, "warning", 0))
                .peek(forwarder::publish)
                .map(CompositeEvent::id)
                .toArray(String[]::new);

        awaitDelivered(target, "/pager", ids[0], ids[2]);
        awaitDelivered(target, "/log", ids);
    }

    @Test
    void aTargetThatWasDownGetsEverythingInOrderAfterARestart() {
        int port = Target.unusedPort();
        define("down", "outage", "http://127.0.0.1:" + port + "/back");
        define("up", "outage", target.url("/up"));
        forwarder.publish("outage", "d1", "d2", "d3");
        awaitDelivered(target, "/up", "d1", "d2", "d3");
        awaitState("down", "retrying");
        assertThat(status("down")).containsEntry("lag", 3.0);
        assertThat(lastError("down")).containsEntry("compositeId", "d1").containsEntry("result", "unreachable");

        service.stop();
        forwarder.publish("outage", "d4");
        service.start();

        await().atMost(PATIENCE)
                .during(Duration.ofSeconds(3))
                .until(() -> forwarder.ids("rule=outage").size() == 4);
        try (var back = new Target(port)) {
            awaitDelivered(back, "/back", "d1", "d2", "d3", "d4");
            awaitState("down", "idle");
        }
        awaitDelivered(target, "/up", "d1", "d2", "d3", "d4");
        await().atMost(PATIENCE).until(() -> forwarder.ids("rule=outage").isEmpty());
    }

    @Test
    void aSlowSinkHoldsUpNoOther() {
        Runnable release = target.holds("/slow");
        define("a-slow", "race", target.url("/slow"));
        define("b-quick", "race", target.url("/quick"));
        forwarder.publish("race", "s1", "s2", "s3");

        awaitDelivered(target, "/quick", "s1", "s2", "s3");
        awaitDelivered(target, "/slow", "s1");
        assertThat(status("a-slow")).containsEntry("state", "delivering").containsEntry("lag", 3.0);

        release.run();
        awaitDelivered(target, "/slow", "s1", "s2", "s3");
    }

    @Test
    void aRepeatedDeliveryKeepsItsIdempotencyKey() {
        target.answers("/flaky", 500, 200);
        define("flaky", "flaky", target.url("/flaky"));
        forwarder.publish("flaky", "f1", "f2");

        awaitDelivered(target, "/flaky", "f1", "f1", "f2");
        List<String> keys = target.received("/flaky").stream()
                .map(request -> request.header("Idempotency-Key"))
                .toList();
        assertThat(keys.get(0)).isNotBlank().isEqualTo(keys.get(1)).isNotEqualTo(keys.get(2));
    }

    @Test
    void aRejectedCompositeEventWaitsUntilTheSinkIsMended() {
        target.answers("/wrong", 404);
        define("mended", "mend", target.url("/wrong"));
        forwarder.publish("mend", "m1", "m2");
        awaitState("mended", "blocked");
        assertThat(lastError("mended")).containsEntry("httpStatus", 404.0);
        assertThat(service.get("/actuator/health").expect(200).text()).contains("\"mended\"");

        service.put("/api/v1/sinks/mended", sink("mend", target.url("/right"))).expect(200);

        awaitDelivered(target, "/right", "m1", "m2");
    }

    @Test
    void onlyAPersonCanSkipWhatABlockedSinkIsFailingAt() {
        target.answers("/picky/bad", 403);
        define("picky", "picky", target.url("/picky/{id}"));
        forwarder.publish("picky", "bad", "good");
        await().atMost(PATIENCE).until(() -> target.received("/picky/bad").size() > 2);
        assertThat(target.received("/picky/good")).isEmpty();

        awaitState("picky", "blocked");
        service.post("/api/v1/sinks/picky/skip?composite=good", "").expect(409);
        assertThat(service.post("/api/v1/sinks/picky/skip", "").expect(400).detail())
                .contains("composite");
        assertThat(service.post("/api/v1/sinks/picky/skip?composite=bad", "")
                        .expect(200)
                        .json())
                .containsEntry("skipped", 1.0);

        awaitDelivered(target, "/picky/good", "good");
    }

    @Test
    void deadLettersCanBeListedSentAgainAndDiscardedAfterARestart() {
        String letters = "/api/v1/sinks/fussy/dead-letters";
        target.answers("/fussy/x1", 422, 200);
        target.answers("/fussy/x2", 400);
        define("fussy", "fussy", target.url("/fussy/{id}"));
        forwarder.publish("fussy", "x1", "x2", "x3");
        awaitDelivered(target, "/fussy", "x1", "x2", "x3");
        await().atMost(PATIENCE).until(() -> status("fussy").get("delivered").equals(1.0));
        service.restart();

        assertThat(status("fussy")).containsEntry("state", "dead-letters").containsEntry("deadLetters", 2.0);
        await().atMost(Waiting.PATIENCE)
                .untilAsserted(
                        () -> assertThat(service.get("/actuator/prometheus").text())
                                .contains(
                                        "meerkat_sink_dead_letters{sink=\"fussy\"} 2.0",
                                        "meerkat_sink_lag{sink=\"fussy\"} 0.0"));
        Node first = Node.root(service.get(letters + "?limit=1").expect(200).json());
        Node letter = first.get("items").items().get(0);
        assertThat(letter.get("composite").get("id").text()).isEqualTo("x1");
        assertThat(letter.get("lastError").get("httpStatus").number()).isEqualTo(422);
        assertThat(service.get(letters + "?cursor=" + first.get("next").text()).items())
                .extracting(item -> item.get("compositeId"))
                .containsExactly("x2");

        service.post(letters + "/resend?composite=x3", "").expect(404);
        service.delete(letters + "?composite=").expect(404);
        assertThat(service.delete(letters + "?composite=x2").expect(200).json()).containsEntry("count", 1.0);
        assertThat(service.post(letters + "/resend", "").expect(202).json()).containsEntry("count", 1.0);

        awaitDelivered(target, "/fussy", "x1", "x2", "x3", "x1");
        await().atMost(PATIENCE).until(() -> service.get(letters).items().isEmpty());
    }

    @Test
    void aSinkThatIsDeletedAndRegisteredAgainStartsAfresh() {
        target.answers("/first-life", 503);
        define("reborn", "lives", target.url("/first-life"));
        forwarder.publish("lives", "old");
        awaitState("reborn", "retrying");

        service.delete("/api/v1/sinks/reborn");
        service.get("/api/v1/sinks/reborn/status").expect(404);
        define("reborn", "lives", target.url("/second-life"));
        forwarder.publish("lives", "new");

        awaitDelivered(target, "/second-life", "new");
    }

    @Test
    void aSinkRegisteredWhileTheServiceWasDownMissesNothing() {
        service.stop();
        var sink = Map.of(
                "kind", "sink", "name", "absent", "rules", "meanwhile", "http", Map.of("url", target.url("/absent")));
        service.publish(Topic.LOG, DefinitionChange.put("r1", Definition.parse(sink)));
        forwarder.publish("meanwhile", "a1", "a2");

        service.start();

        awaitDelivered(target, "/absent", "a1", "a2");
    }

    @Test
    void anAlertFiresAsLongAsItsAlarmStands(@TempDir Path folder) throws Exception {
        try (var alertmanager = ServerProgram.alertmanager(folder)) {
            long now = System.currentTimeMillis();
            service.put(
                            "/api/v1/sinks/alerts",
                            Json.write(Map.of(
                                    "rules",
                                    "warm",
                                    "alertmanager",
                                    Map.of(
                                            "url",
                                            alertmanager.url(),
                                            "every",
                                            "1s",
                                            "labels",
                                            Map.of("site", "depot")))))
                    .expect(201);
            forwarder.publish(alarm("warm", "f1", State.RAISED, "warning", now - 60_000));
            forwarder.publish(alarm("warm", ODD_KEY, State.RAISED, "warning", now - 60_000));
            CallFixture.until(() -> firing(alertmanager).size() == 2);
            Node alert = firing(alertmanager).get(ODD_KEY);
            assertThat(alert.get("labels").object())
                    .isEqualTo(Map.of(
                            "alertname",
                            "warm",
                            "key",
                            ODD_KEY,
                            "source",
                            ODD_KEY,
                            "severity",
                            "warning",
                            "site",
                            "depot",
                            "_2nd_floor",
                            "north"));
            assertThat(alert.get("annotations").get("summary").text()).isEqualTo(ODD_KEY + " is RAISED");
            assertThat(Instant.parse(alert.get("endsAt").text()))
                    .isAfter(Instant.now().plus(Duration.ofDays(6)));

            // Both restart, after the raises have left the history.
            CallFixture.until(() -> forwarder.ids("rule=warm").isEmpty());
            service.stop();
            alertmanager.close();
            assertThat(firing(alertmanager.start())).isEmpty();
            service.start();
            CallFixture.until(() -> firing(alertmanager).size() == 2);

            // By now the rule has another severity, and Meerkat's clock is ahead of Alertmanager's.
            forwarder.publish(alarm("warm", ODD_KEY, State.CLEARED, "critical", System.currentTimeMillis() + 500));
            CallFixture.until(() -> firing(alertmanager).size() == 1);
            String updated = firing(alertmanager).get("f1").get("updatedAt").text();
            CallFixture.until(() ->
                    !firing(alertmanager).get("f1").get("updatedAt").text().equals(updated));
            assertThat(firing(alertmanager)).containsOnlyKeys("f1");

            forwarder.publish(inhibited(alarm("warm", "f2", State.RAISED, "warning", now)));
            forwarder.publish(alarm("warm", "f2", State.ACKNOWLEDGED, "warning", now));
            forwarder.publish("warm", "a-match");
            CallFixture.until(() -> firing(alertmanager).containsKey("7"));
            assertThat(firing(alertmanager)).doesNotContainKey("f2");

            forwarder.publish(alarm("warm", "f2", State.REMINDER, "warning", now));
            CallFixture.until(() -> firing(alertmanager).containsKey("f2"));

            CompositeEvent f1 = alarm("warm", "f1", State.RAISED, "warning", now - 60_000);
            forwarder.publish(AlarmNotice.MUTED, f1, 1);
            CallFixture.until(() -> !firing(alertmanager).containsKey("f1"));
            forwarder.publish(AlarmNotice.HEARD, f1, 2);
            CallFixture.until(() -> firing(alertmanager).containsKey("f1"));
            service.delete("/api/v1/sinks/alerts");
        }
    }

    @Test
    void homeAssistantFindsEachAlarmWheneverItStarts(@TempDir Path folder) throws Exception {
        try (var mosquitto = new Mosquitto(folder).start()) {
            service.put(
                            "/api/v1/sinks/home",
                            Json.write(Map.of(
                                    "rules", "cold", "homeAssistant", Map.of("url", mosquitto.url(), "every", "1s"))))
                    .expect(201);
            forwarder.publish("cold", "no-alarm");
            forwarder.publish(alarm("cold", ODD_KEY, State.RAISED, "warning", 0));
            CallFixture.until(() -> status("home").get("delivered").equals(2.0));
            // This broker forgets what was retained.
            mosquitto.stop();
            awaitState("home", "retrying");
            mosquitto.start();
            awaitState("home", "idle");

            var found = mosquitto
                    .firstMessages("homeassistant/#", 1)
                    .entrySet()
                    .iterator()
                    .next();
            assertThat(found.getKey()).matches("homeassistant/binary_sensor/[a-zA-Z0-9_-]+/config");
            Node entity = Node.root(Json.parse(found.getValue()));
            assertThat(entity.object())
                    .containsEntry("name", "cold")
                    .containsEntry("value_template", "{{ value_json.alarm }}");
            assertThat(entity.get("device").get("name").text()).isEqualTo(ODD_KEY);
            String topic = entity.get("state_topic").text();
            assertThat(mosquitto.firstMessages(topic, 1).get(topic)).contains("\"alarm\":\"ON\"", "is RAISED");

            forwarder.publish(AlarmNotice.INHIBITED, alarm("cold", ODD_KEY, State.RAISED, "warning", 0), 1);
            CallFixture.until(() -> status("home").get("delivered").equals(3.0));
            assertThat(mosquitto.firstMessages(topic, 1).get(topic))
                    .contains("\"alarm\":\"OFF\"", "\"status\":\"inhibited\"");

            forwarder.publish(alarm("cold", ODD_KEY, State.CLEARED, "warning", 0));
            forwarder.publish(inhibited(alarm("cold", ODD_KEY, State.REMINDER, "warning", 0)));
            CallFixture.until(() -> status("home").get("delivered").equals(5.0));
            // Nothing is repeated any more, so these two were retained.
            assertThat(mosquitto.firstMessages("#", 2))
                    .containsEntry(found.getKey(), found.getValue())
                    .hasEntrySatisfying(topic, state -> assertThat(state).contains("\"alarm\":\"OFF\""));
            service.delete("/api/v1/sinks/home");
        }
    }

    @Test
    void anAlertEndsWhenItsSinkNoLongerCoversIt(@TempDir Path folder) throws Exception {
        try (var alertmanager = ServerProgram.alertmanager(folder)) {
            String sink = "{\"rules\": %s, \"alertmanager\": {\"url\": \"" + alertmanager.url()
                    + "\", \"labels\": {\"site\": \"%s\"}}}";
            service.put("/api/v1/sinks/shown", sink.formatted("[\"damp\", \"dry\"]", "north"))
                    .expect(201);
            forwarder.publish(alarm("damp", "a", State.RAISED, "warning", System.currentTimeMillis()));
            forwarder.publish(alarm("dry", "b", State.RAISED, "warning", System.currentTimeMillis()));
            awaitAlerts(alertmanager, "a north", "b north");

            service.put("/api/v1/sinks/shown", sink.formatted("[\"damp\"]", "north"))
                    .expect(200);
            awaitAlerts(alertmanager, "a north");

            // Other labels make another alert, which the alarm's clear would not reach.
            service.put("/api/v1/sinks/shown", sink.formatted("[\"damp\"]", "south"))
                    .expect(200);
            awaitAlerts(alertmanager, "a south");

            // A sink that is renamed leaves the alerts that both have to its successor.
            service.put("/api/v1/sinks/shown", sink.formatted("[\"damp\", \"dry\"]", "south"))
                    .expect(200);
            awaitAlerts(alertmanager, "a south", "b south");
            service.put("/api/v1/sinks/renamed", sink.formatted("[\"dry\"]", "south"))
                    .expect(201);
            service.delete("/api/v1/sinks/shown");
            awaitAlerts(alertmanager, "b south");

            service.delete("/api/v1/sinks/renamed");
            awaitAlerts(alertmanager);
        }
    }

    @Test
    void aDeletedSinksSensorsGoOffOnceTheirBrokerIsBack(@TempDir Path folder) throws Exception {
        try (var mosquitto = new Mosquitto(folder).start()) {
            service.put(
                            "/api/v1/sinks/left",
                            Json.write(Map.of("rules", "frost", "homeAssistant", Map.of("url", mosquitto.url()))))
                    .expect(201);
            forwarder.publish(alarm("frost", "f1", State.RAISED, "warning", 0));
            CallFixture.until(() -> status("left").get("delivered").equals(1.0));
            mosquitto.stop();
            service.delete("/api/v1/sinks/left");
            service.stop();
            mosquitto.start();
            service.start();

            assertThat(mosquitto.firstMessages("meerkat/alarms/#", 1).values())
                    .singleElement()
                    .asString()
                    .contains("\"alarm\":\"OFF\"", "\"status\":\"withdrawn\"");
        }
    }

    private static void awaitAlerts(ServerProgram alertmanager, String... keysAndSites) {
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(Node.root(Json.parse(alertmanager.get("/api/v2/alerts")))
                                .items())
                        .map(alert -> alert.get("labels"))
                        .map(labels -> labels.get("key").text() + " "
                                + labels.get("site").text())
                        .containsExactlyInAnyOrder(keysAndSites));
    }

    private static Map<String, Node> firing(ServerProgram alertmanager) throws Exception {
        return Node.root(Json.parse(alertmanager.get("/api/v2/alerts"))).items().stream()
                .collect(
                        Collectors.toMap(alert -> alert.get("labels").get("key").text(), alert -> alert));
    }

    private static String sink(String rules, String url) {
        return Json.write(Map.of("rules", List.of(rules.split(" ", -1)), "http", Map.of("url", url, "timeout", "5m")));
    }

    private static void define(String name, String rules, String url) {
        service.put("/api/v1/sinks/" + name, sink(rules, url)).expect(201);
    }

    private static Map<String, Object> status(String name) {
        return service.get("/api/v1/sinks/" + name + "/status").expect(200).json();
    }

    private static Map<String, Object> lastError(String name) {
        return Node.root(status(name)).get("lastError").object();
    }

    private static void awaitState(String name, String state) {
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(status(name)).containsEntry("state", state));
    }

    private static void awaitDelivered(Target at, String path, String... ids) {
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(at.received(path))
                        .extracting(request -> request.field("id"))
                        .containsExactly(ids));
    }
}
