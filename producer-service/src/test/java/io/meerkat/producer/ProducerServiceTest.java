package io.meerkat.producer;

import static io.meerkat.host.testing.Waiting.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Topic;
import io.meerkat.connectors.testing.Target;
import io.meerkat.connectors.testing.mqtt.Mosquitto;
import io.meerkat.messages.BatchHeader;
import io.meerkat.messages.LogRecord.ActionOutcome;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.Message;
import io.meerkat.messages.Position;
import io.meerkat.messages.Signal;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.service.testing.Response;
import io.meerkat.service.testing.RunningService;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test has rules, actions and paths of its own, so that all can share one service. */
class ProducerServiceTest {
    private static RunningService producer;
    private static Target target;

    @BeforeAll
    static void start(@TempDir Path folder) {
        target = new Target();
        producer = RunningService.start(
                folder, Map.of("meerkat.executions.max-calls-per-action", 4), ProducerService.class);
    }

    @AfterAll
    static void stop() {
        target.close();
        producer.close();
    }

    @Test
    void aFinalGivesOneCompositeEventOneCallAndOneOutcome() {
        define("water", "/water/{shelf}", Map.of());
        Signal.Final signal = fire("dry", "7", "water");

        Map<String, Object> execution = finished("rule=dry", 1).get(0);

        assertThat(execution)
                .containsEntry("action", "water")
                .containsEntry("key", "7")
                .containsEntry("compositeId", signal.composite().id())
                .containsEntry("status", "succeeded");
        assertThat(attempts(execution))
                .singleElement()
                .satisfies(attempt -> assertThat(attempt)
                        .containsKey("time")
                        .containsEntry("result", "succeeded")
                        .containsEntry("httpStatus", 200.0));
        assertThat(target.received("/water/7")).singleElement().satisfies(request -> {
            assertThat(request.field("id")).isEqualTo(signal.composite().id());
            assertThat(request.header("Idempotency-Key")).isEqualTo(execution.get("id"));
        });
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(outcomes("dry"))
                        .singleElement()
                        .satisfies(outcome -> assertThat(
                                        outcome.toEvent().data().toMap())
                                .isEqualTo(Map.of(
                                        "shelf", "7", "action", "water", "rule", "dry", "status", "succeeded"))));
        assertThat(composites("dry")).containsExactly(new Message.Composite(signal.position(), signal.composite()));
    }

    @Test
    void repeatedFinalsAreDroppedEvenAfterARestartOrUnderAnotherEpoch() {
        define("once", "/once", Map.of());
        Signal.Final first = fire("echo", "a", "once");
        publish(first);
        finished("rule=echo", 1);

        producer.restart();
        publish(first);
        publish(Finals.at(new Position(99, 1, 0), first));
        Signal.Final last = fire("echo", "a", "once");

        assertThat(finished("rule=echo", 2))
                .extracting(execution -> execution.get("compositeId"))
                .containsExactly(first.composite().id(), last.composite().id());
        assertThat(target.received("/once")).hasSize(2);
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(composites("echo")).hasSize(2));
    }

    @Test
    void aBusyTargetIsTriedAgainWithTheSameKey() {
        target.answers("/busy", 503, 429, 200);
        define("busy", "/busy", Map.of("retry", Map.of("attempts", 3, "backoff", "10ms")));
        fire("retried", "a", "busy");

        Map<String, Object> execution = finished("action=busy", 1).get(0);

        assertThat(execution).containsEntry("status", "succeeded");
        assertThat(attempts(execution)).extracting(one -> one.get("httpStatus")).containsExactly(503.0, 429.0, 200.0);
        assertThat(target.received("/busy"))
                .extracting(request -> request.header("Idempotency-Key"))
                .hasSize(3)
                .containsOnly((String) execution.get("id"));
    }

    @Test
    void everyWayOfNotSucceedingIsReportedWithItsReason() {
        target.answers("/refuses", 404);
        target.replies("/drops", exchange -> exchange.close());
        define("refused", "/refuses", Map.of());
        define("typo", "/typo/{shlef}", Map.of());
        define("doubtful", "/drops", Map.of("delivery", "at-most-once"));
        define("stale", "/stale", Map.of("expiresAfter", "1m"));
        Signal.Final signal = Finals.next("mishaps", "a", "refused", "typo", "doubtful", "stale", "absent");
        publish(new Signal.Final(signal.position(), signal.composite(), signal.actions(), signal.causedAt() - 61_000));

        assertThat(finished("rule=mishaps", 5))
                .extracting(execution -> execution.get("status") + ": " + execution.get("reason"))
                .satisfiesExactly(
                        one -> assertThat(one).isEqualTo("failed: the target answered 404"),
                        one -> assertThat(one).startsWith("failed: {shlef} in the url has no value"),
                        one -> assertThat(one).startsWith("unknown: ").contains("no HTTP answer"),
                        one -> assertThat(one).startsWith("expired: ").contains("expiresAfter (1m)"),
                        one -> assertThat(one).isEqualTo("failed: the action 'absent' is not defined"));
        assertThat(target.received("/drops")).hasSize(1);
        assertThat(target.received("/stale")).isEmpty();
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(outcomes("mishaps"))
                        .extracting(ActionOutcome::status)
                        .containsExactly("failed", "failed", "unknown", "expired", "failed"));
    }

    @Test
    void oneKeyKeepsItsOrderWhileOthersPassIt() {
        Runnable release = target.holds("/lane/slow");
        define("lane", "/lane/{key}", Map.of());
        List<String> slow = IntStream.range(0, 10)
                .mapToObj(i -> fire("ordered", "slow", "lane").composite().id())
                .toList();
        fire("ordered", "quick", "lane");

        finished("rule=ordered&key=quick", 1);
        await().atMost(PATIENCE).until(() -> target.received("/lane/slow").size() == 1);
        assertThat(executions("rule=ordered&status=pending")).hasSize(9);
        release.run();

        finished("rule=ordered", 11);
        assertThat(target.received("/lane/slow"))
                .extracting(request -> request.field("id"))
                .isEqualTo(slow);
    }

    @Test
    void aHangingTargetHoldsOnlyItsOwnShareOfTheCalls() {
        Runnable release = target.holds("/hangs");
        define("hangs", "/hangs", Map.of());
        define("other", "/other", Map.of());
        IntStream.range(0, 12).forEach(i -> fire("flood", "k" + i, "hangs"));
        fire("flood", "last", "other");

        finished("action=other", 1);
        assertThat(executions("action=hangs&status=running")).hasSize(4);
        release.run();

        assertThat(finished("action=hangs", 12)).allMatch(execution -> "succeeded".equals(execution.get("status")));
    }

    @Test
    void whatTheBusCouldNotTakeIsPublishedAfterARestart() {
        Runnable release = target.holds("/outage");
        define("outage", "/outage", Map.of());
        fire("cut-off", "a", "outage");
        await().atMost(PATIENCE).until(() -> target.received("/outage").size() == 1);
        producer.brokerAway(true);
        release.run();
        finished("rule=cut-off", 1);
        producer.stop();
        producer.brokerAway(false);
        assertThat(outcomes("cut-off")).isEmpty();

        producer.start();

        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(outcomes("cut-off")).hasSize(1));
        assertThat(target.received("/outage")).hasSize(1);
    }

    @Test
    void aLongKeyInAnyAlphabetIsStoredAndFound() {
        define("any", "/any", Map.of());
        String key = "冷蔵庫 🐾 '; -- %_, \0";
        String huge = "ж".repeat(1_200_000) + "\uD800";
        fire("alphabets", huge, "any");
        Signal.Final signal = fire("alphabets", key, "any");

        assertThat(finished("rule=alphabets", 2))
                .extracting(execution -> execution.get("key") + " " + execution.get("status"))
                .containsExactly(huge + " succeeded", key + " succeeded");
        assertThat(executions("key=" + URLEncoder.encode(key, UTF_8)))
                .hasSize(1)
                .isEqualTo(executions("composite=" + signal.composite().id()));
    }

    @Test
    void pagesCanStartFromTheNewest() {
        define("back", "/back", Map.of());
        List.of("a", "b", "c").forEach(key -> fire("backwards", key, "back"));
        finished("rule=backwards", 3);
        String query = "rule=backwards&order=newest&limit=2";
        Object next = producer.get("/api/v1/executions?" + query).json().get("next");

        assertThat(executions(query)).map(execution -> execution.get("key")).containsExactly("c", "b");
        assertThat(executions(query + "&cursor=" + next))
                .map(execution -> execution.get("key"))
                .containsExactly("a");
    }

    @Test
    void aSecretReachesOnlyTheTarget() {
        target.answers("/hooks/s3cr3t", 403);
        define("secret", "/hooks/{secret.TEST_PAGER}", Map.of());
        fire("paged", "a", "secret");

        assertThat(finished("action=secret", 1).toString()).contains("403").doesNotContain("s3cr3t");
        assertThat(producer.get("/api/v1/actions/secret").text()).doesNotContain("s3cr3t");
    }

    @Test
    void executionsArePagedOldestFirst() {
        define("paged", "/paged", Map.of());
        IntStream.range(0, 5).forEach(i -> fire("pages", "k" + i, "paged"));
        finished("rule=pages", 5);

        List<Object> keys = new ArrayList<>();
        for (Object cursor = ""; cursor != null; ) {
            Response page = producer.get("/api/v1/executions?rule=pages&limit=2&cursor=" + cursor)
                    .expect(200);
            page.items().forEach(item -> keys.add(item.get("key")));
            cursor = page.json().get("next");
        }

        assertThat(keys).containsExactly("k0", "k1", "k2", "k3", "k4");
    }

    @Test
    void badInputIsRefusedWithItsPlaceAndCause() {
        assertThat(producer.get("/api/v1/executions?status=done").expect(400).detail())
                .contains("status", "succeeded");
        assertThat(producer.put("/api/v1/actions/bad", "{\"http\": {\"url\": \"http://{source}/on\"}}")
                        .expect(400)
                        .detail())
                .contains("http.url", "host");
        assertThat(producer.put("/api/v1/actions/bad", "{\"steps\": []}")
                        .expect(400)
                        .detail())
                .contains("steps", "from 1 to 32");
        producer.get("/api/v1/actions/bad").expect(404);
    }

    @Test
    void nothingIsJudgedBeforeTheViewHasCaughtUp() {
        producer.stop();
        fire("early", "a", "late");
        producer.brokerAway(true);
        producer.startUnready();
        await().atMost(PATIENCE)
                .until(() -> executions("rule=early&status=pending").size() == 1);

        var late =
                Definition.parse(Map.of("kind", "action", "name", "late", "http", Map.of("url", target.url("/late"))));
        producer.stop();
        producer.brokerAway(false);
        producer.publish(Topic.LOG, DefinitionChange.put("r1", late));
        producer.start();

        assertThat(finished("rule=early", 1).get(0)).containsEntry("status", "succeeded");
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(composites("early")).hasSize(1));
    }

    @Test
    void eachStepsAttemptsAreShownWithTheirReplica() {
        target.answers("/steps/off", 503, 200);
        producer.put("/api/v1/actions/steps", """
                        {"steps": [{"http": {"url": "URL/on"}}, {"wait": "20ms"}],
                         "finally": [{"http": {"url": "URL/off"}}], "retry": {"backoff": "10ms"}}""".replace("URL", target.url("/steps")))
                .expect(201);
        fire("stepped", "a", "steps");

        List<Map<String, Object>> attempts =
                attempts(finished("action=steps", 1).get(0));

        assertThat(attempts)
                .extracting(one -> one.get("step") + " " + one.get("result"))
                .containsExactly("steps[0] succeeded", "finally[0] unavailable", "finally[0] succeeded");
        assertThat(attempts)
                .extracting(one -> one.get("replica"))
                .containsOnly(producer.bean(Replica.class).self().name());
        assertThat(target.received("/steps"))
                .<Object>extracting(request -> request.header("Idempotency-Key"))
                .isEqualTo(
                        attempts.stream().map(one -> one.get("idempotencyKey")).toList());
    }

    @Test
    void aPauseIsShownWithItsEnd() {
        target.answers("/paused", 503);
        define("backs-off", "/paused", Map.of("retry", Map.of("backoff", "1h"), "expiresAfter", "1d"));
        producer.put("/api/v1/actions/waits", "{\"steps\": [{\"wait\": \"1h\"}]}")
                .expect(201);
        fire("paused", "a", "backs-off");
        fire("paused", "b", "waits");

        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(executions("rule=paused"))
                        .satisfiesExactly(
                                one -> assertThat(one)
                                        .containsEntry("status", "retrying")
                                        .containsKey("nextAttemptAt"),
                                one -> assertThat(one)
                                        .containsEntry("status", "running")
                                        .containsKey("waitingUntil")));
    }

    @Test
    void aPumpIsSwitchedOnAndOffByMqtt(@TempDir Path folder) throws IOException {
        try (Mosquitto broker = new Mosquitto(folder).start()) {
            String call = "[mqtt: {url: '" + broker.url() + "', topic: '%s/{shelf}', payload: %1$s, retain: true}]";
            String yaml = "steps: " + call.formatted("ON") + "\nfinally: " + call.formatted("OFF");
            producer.put("/api/v1/actions/by-mqtt", yaml).expect(201);
            fire("parched", "7", "by-mqtt");

            assertThat(finished("rule=parched", 1).get(0)).containsEntry("status", "succeeded");
            assertThat(broker.firstMessages("#", 2)).isEqualTo(Map.of("ON/7", "ON", "OFF/7", "OFF"));
        }
    }

    private static String action(String path, Map<String, ?> more) {
        Map<String, Object> action = new HashMap<>(more);
        action.put("http", Map.of("url", target.url(path), "timeout", "5m"));
        return Json.write(action);
    }

    private static void define(String name, String path, Map<String, ?> more) {
        producer.put("/api/v1/actions/" + name, action(path, more)).expect(201);
    }

    private static Signal.Final fire(String rule, String key, String... actions) {
        Signal.Final signal = Finals.next(rule, key, actions);
        publish(signal);
        return signal;
    }

    private static void publish(Signal.Final signal) {
        producer.publish(Topic.SIGNALS, new Signal.Finals(new BatchHeader("", 0, 0), "", List.of(signal)));
    }

    private static List<Map<String, Object>> executions(String query) {
        return producer.get("/api/v1/executions?" + query).expect(200).items();
    }

    private static List<Map<String, Object>> finished(String query, int count) {
        return await().atMost(PATIENCE)
                .until(
                        () -> executions(query),
                        all -> all.size() >= count && all.stream().allMatch(one -> one.containsKey("finishedAt")));
    }

    private static List<Map<String, Object>> attempts(Map<String, Object> execution) {
        return Node.root(execution).get("attempts").items(Node::object);
    }

    private static List<ActionOutcome> outcomes(String rule) {
        return producer.messages(Topic.LOG, ActionOutcome.class).stream()
                .distinct()
                .filter(outcome -> outcome.rule().equals(rule))
                .toList();
    }

    private static List<Message.Composite> composites(String rule) {
        return producer.messages(Topic.COMPOSITES, Message.Composites.class).stream()
                .flatMap(message -> message.composites().stream())
                .distinct()
                .filter(composite -> composite.event().rule().equals(rule))
                .toList();
    }
}
