package io.meerkat.receiver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Topic;
import io.meerkat.host.testing.Waiting;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.Spooled;
import io.meerkat.messages.LogRecord.Stamped;
import io.meerkat.model.Times;
import io.meerkat.model.event.Event;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Values;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.service.testing.Response;
import io.meerkat.service.testing.RunningService;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReceiverServiceTest {
    private static final String EVENTS = "/api/v1/events";
    private static final int MOST_INPUTS = 12;
    private static RunningService receiver;

    @BeforeAll
    static void start(@TempDir Path folder) {
        Map<String, String> properties = new HashMap<>(ReceiverApplication.DEFAULTS);
        // The test's own bus is still used, but as one that others share, so the receiver keeps a spool.
        properties.put("meerkat.bus", "rabbit");
        properties.put("meerkat.limits.rules", String.valueOf(MOST_INPUTS));
        receiver = RunningService.start(folder, properties, ReceiverService.class);
    }

    @AfterAll
    static void stop() {
        receiver.close();
    }

    private static String event(String source, int level) {
        return "{\"type\": \"water\", \"source\": \"" + source + "\", \"level\": " + level + "}";
    }

    private static List<EventBatch> batchesFrom(String source) {
        return receiver.messages(Topic.LOG, Stamped.class).stream()
                .flatMap(record -> record instanceof Spooled spooled
                        ? spooled.batches().stream()
                        : record instanceof EventBatch batch ? Stream.of(batch) : Stream.empty())
                .distinct()
                .filter(batch -> batch.readings().stream()
                        .anyMatch(reading -> reading.source().equals(source)))
                .toList();
    }

    private static List<Event> eventsFrom(String source) {
        return batchesFrom(source).stream()
                .flatMap(batch -> batch.events().stream())
                .toList();
    }

    /** What the stamp of an event that is posted now says. */
    private static Map<String, String> rejectingNow() {
        String source = UUID.randomUUID().toString();
        receiver.post(EVENTS, event(source, 1)).expect(202);
        return batchesFrom(source).get(0).stamp().rejecting();
    }

    private static void postUnreadable(String input, int times) {
        for (int i = 0; i < times; i++) {
            receiver.post("/api/v1/inputs/" + input + "/events", "{\"at\": \"token=hunter2\"}")
                    .expect(400);
        }
    }

    private static double count(String meter) {
        return receiver.bean(MeterRegistry.class)
                .get("meerkat.receiver." + meter)
                .counter()
                .count();
    }

    @Test
    void aSenderOfCloudEventsIsAllowedOnEitherRoute() {
        String[] asking = {"WebHook-Request-Origin", "grid.test", "WebHook-Request-Rate", "120"};
        receiver.send("OPTIONS", "/api/v1/inputs/hooked/events", new byte[0], asking)
                .expect(404);
        receiver.put("/api/v1/inputs/hooked", "{type: water}").expect(201);

        for (String route : List.of(EVENTS, "/api/v1/inputs/hooked/events?gateway=7")) {
            var answer = receiver.send("OPTIONS", route, new byte[0], asking).expect(200);
            assertThat(answer.header("WebHook-Allowed-Origin")).isEqualTo("grid.test");
            assertThat(answer.header("WebHook-Allowed-Rate")).isEqualTo("*");
            assertThat(answer.header("Allow")).contains("POST");
        }
        receiver.delete("/api/v1/inputs/hooked");
    }

    @Test
    void theReadingsOfOneRequestAreStoredInTimeOrderOnEitherRoute() {
        receiver.put("/api/v1/inputs/reversed", "{type: water, time: '{at}'}").expect(201);

        receiver.post(EVENTS, """
                {"type": "water", "source": "reversed", "level": 3}
                {"type": "water", "source": "reversed", "time": "2019-01-01T10:05:00Z", "level": 2}
                {"type": "water", "source": "reversed", "time": "2019-01-01T10:00:00Z", "level": 1}""").expect(202);
        receiver.post("/api/v1/inputs/reversed/events", "at,level\n2019-01-02 10:05,5\n2019-01-02 10:00,4\n")
                .expect(202);

        assertThat(eventsFrom("reversed"))
                .extracting(event -> event.data().get("level"))
                .containsExactly(1.0, 2.0, 3.0, 4.0, 5.0);
        receiver.delete("/api/v1/inputs/reversed").expect(204);
    }

    @Test
    void stampsNameAnInputThatRejectsAllItGetsUntilItGivesAReadingOrIsChanged() {
        String input = "/api/v1/inputs/deaf";
        receiver.put(input, "{type: water, time: '{at}', exceptTopics: [logs]}").expect(201);
        postUnreadable("deaf", 2);
        receiver.post(input + "/events?topic=logs", "passed over").expect(202);
        assertThat(rejectingNow()).doesNotContainKey("deaf");
        postUnreadable("deaf", 1);
        assertThat(rejectingNow().get("deaf")).contains("time").doesNotContain("hunter2");
        assertThat(receiver.bean(Replica.class).self().problems().toString())
                .contains("input 'deaf': it rejects all that it gets");

        receiver.post(input + "/events", "{\"level\": 1}").expect(202);
        assertThat(receiver.bean(Replica.class).self().problems().toString()).doesNotContain("input 'deaf'");
        assertThat(rejectingNow()).doesNotContainKey("deaf");

        postUnreadable("deaf", 3);
        receiver.put(input, "{type: water, time: '{at}', exceptTopics: [logs]}").expect(200);
        assertThat(rejectingNow()).containsKey("deaf");
        receiver.put(input, "{type: tank, time: '{at}'}").expect(200);
        assertThat(rejectingNow()).doesNotContainKey("deaf");

        postUnreadable("deaf", 3);
        receiver.delete(input).expect(204);
        assertThat(rejectingNow()).doesNotContainKey("deaf");
    }

    @Test
    void oneEventAnArrayJsonLinesAndACloudEventAreStoredBeforeTheAnswer() {
        String cloudEvent = """
                {"specversion": "1.0", "id": "e6", "type": "water", "source": "forms",
                 "time": "2019-11-01T07:00:00Z", "data": {"level": 6}}""";

        assertThat(receiver.post(EVENTS, event("forms", 1)).expect(202).text()).isEqualTo("{\"accepted\":1}");
        assertThat(receiver.post(EVENTS, "[" + event("forms", 2) + "," + event("forms", 3) + "]")
                        .json())
                .containsEntry("accepted", 2.0);
        receiver.post(EVENTS, event("forms", 4) + "\n" + event("forms", 5) + "\n")
                .expect(202);
        receiver.post(EVENTS, cloudEvent, "Content-Type", "application/cloudevents+json")
                .expect(202);
        assertThat(receiver.post(EVENTS, "[]").expect(202).json()).containsEntry("accepted", 0.0);

        List<Event> events = eventsFrom("forms");
        assertThat(events).extracting(event -> event.data().get("level")).containsExactly(1.0, 2.0, 3.0, 4.0, 5.0, 6.0);
        assertThat(events).extracting(Event::displayId).doesNotHaveDuplicates().endsWith("e6");
        assertThat(events.get(5).time()).isEqualTo(Times.parse("2019-11-01T07:00:00Z"));
    }

    @Test
    void cloudEventsArriveInBinaryModeAndInBatches() {
        receiver.post(
                        EVENTS,
                        event("inner", 1),
                        "ce-specversion",
                        "1.0",
                        "ce-type",
                        "tank",
                        "ce-source",
                        "cloud%20a",
                        "ce-id",
                        "1")
                .expect(202);
        String batch = """
                [{"specversion": "1.0", "id": "2", "type": "tank", "source": "cloud a", "data": {"level": 2}}]""";
        receiver.post(EVENTS, batch, "Content-Type", "application/cloudevents-batch+json", "ce-type", "other")
                .expect(202);
        receiver.post(EVENTS, "x", "Content-Type", "application/cloudevents+avro")
                .expect(415);

        assertThat(eventsFrom("cloud a"))
                .extracting(event ->
                        event.id() + " " + event.type() + " " + event.data().get("level"))
                .containsExactly("1 tank 1.0", "2 tank 2.0");
    }

    @Test
    void aRefusedBodyIsListedWithItsReasonAndATrialLeavesNoTrace() {
        receiver.put("/api/v1/inputs/tried", "{type: water, source: '{topic[1]}'}")
                .expect(201);
        String sample = "{\"level\": 4}";

        assertThat(receiver.post("/api/v1/inputs/tried/try?topic=a/trial", sample)
                        .expect(200)
                        .text())
                .isEqualTo(
                        "{\"count\":1,\"events\":[{\"type\":\"water\",\"source\":\"trial\",\"data\":{\"level\":4}}],\"warnings\":[]}");
        assertThat(receiver.post(
                                "/api/v1/inputs/try",
                                "{input: {type: t, source: trial, records: r}, sample: '<d><r v=\"1,5\"/></d>'}")
                        .expect(200)
                        .text())
                .contains("{\"v\":1.5}");
        assertThat(receiver.post("/api/v1/inputs/try", "{input: {type: t, sorce: s}, sample: 1}")
                        .expect(400)
                        .json())
                .containsEntry("field", "input.sorce");
        receiver.post("/api/v1/inputs/tried/try", sample).expect(400);
        receiver.post("/api/v1/inputs/tried/events", sample).expect(400);
        receiver.post("/api/v1/inputs/tried/events?topic=a/passed-on&gateway=7", sample)
                .expect(202);

        assertThat(eventsFrom("trial")).isEmpty();
        assertThat(eventsFrom("passed-on")).hasSize(1);
        assertThat(Node.root(receiver.get(EVENTS + "/rejected?input=tried")
                                .expect(200)
                                .json())
                        .get("items")
                        .items())
                .singleElement()
                .satisfies(item -> {
                    assertThat(item.get("reason").text()).contains("needs a topic");
                    assertThat(item.get("excerpt").text()).isEqualTo(sample);
                    assertThat(item.get("origin").text()).isEqualTo("HTTP from 127.0.0.1");
                });
    }

    @Test
    void theNumberOfDefinitionsIsASetting() {
        int room = MOST_INPUTS
                - Node.root(receiver.get("/api/v1/inputs").json())
                        .get("items")
                        .items()
                        .size();
        IntStream.range(0, room)
                .forEach(i -> receiver.put("/api/v1/inputs/many" + i, "type: t").expect(201));

        assertThat(receiver.put("/api/v1/inputs/over", "type: t").expect(400).detail())
                .isEqualTo("a site may have 12 inputs (the rules limit)");
        receiver.put("/api/v1/inputs/many0", "type: u").expect(200);
        IntStream.range(0, room)
                .forEach(i -> receiver.delete("/api/v1/inputs/many" + i).expect(204));
    }

    @Test
    void oneBadEventRefusesTheWholeRequest() {
        Response refused = receiver.post(EVENTS, event("half", 1) + "\n{\"type\": \"rule.dry\", \"source\": \"half\"}");

        assertThat(refused.expect(400).json()).containsEntry("line", 2.0).containsEntry("field", "type");
        assertThat(eventsFrom("half")).isEmpty();
    }

    @Test
    void anEventOverItsLimitIsRefusedByName() {
        assertThat(receiver.post(EVENTS, event("x".repeat(70_000), 1))
                        .expect(413)
                        .detail())
                .contains("64 KiB", "event-size");
    }

    @Test
    void anEventThatReadersCouldNotDecodeIsRefused() {
        receiver.put("/api/v1/inputs/wide", "type: water").expect(201);

        receiver.post("/api/v1/inputs/wide/events", "a," + "n".repeat(55_000) + "\n1,2\n")
                .expect(400);
        assertThat(eventsFrom("wide")).isEmpty();
    }

    @Test
    void actionsCanBeSwitchedOffAndAMisspellingIsNotIgnored() {
        receiver.post(EVENTS + "?actions=false", event("quiet", 1)).expect(202);
        receiver.post(EVENTS + "?gateway=7&transaction=1", event("quiet", 2)).expect(202);
        for (String query : List.of(
                "action=false",
                "Actions=false",
                "no-actions",
                "actoins=false",
                "actions=",
                "actions=flase",
                "upload=maybe",
                "actions=true&actions=false")) {
            receiver.post(EVENTS + "?" + query, event("quiet", 3)).expect(400);
        }

        assertThat(batchesFrom("quiet")).extracting(EventBatch::actions).containsExactly(false, true);
    }

    @Test
    void acceptedEventsAndWrongClocksAreCounted() {
        double accepted = count("events.accepted");
        double wrong = count("events.wrong.clock");

        receiver.post(EVENTS, """
                {"type": "water", "source": "clocks", "time": "1970-01-01T00:00:09Z"}
                {"type": "water", "source": "clocks", "time": "2999-01-01T00:00:00Z"}
                {"type": "water", "source": "clocks", "time": "2019-01-01T00:00:00Z"}""").expect(202);

        assertThat(count("events.accepted") - accepted).isEqualTo(3);
        assertThat(count("events.wrong.clock") - wrong).isEqualTo(2);
        assertThat(eventsFrom("clocks")).extracting(Event::hasDeviceTime).containsExactly(true, false, false);
    }

    @Test
    void foreignDataGoesThroughAnInputThatSurvivesARestart() {
        receiver.put("/api/v1/inputs/roads", """
                type: traffic
                source: "{id}"
                time: "{fecha}"
                zone: Europe/Madrid
                fields: {speed: vmed}
                valid: {speed: {min: 0, max: 250}}
                """).expect(201);
        receiver.post("/api/v1/inputs/roads/events", "id;fecha;vmed\n007;2019-11-01 08:00:00;41\n")
                .expect(202);

        receiver.restart();
        Response answer = receiver.post("/api/v1/inputs/roads/events", "id;fecha;vmed\n007;2019-11-01 08:15:00;-1\n");

        assertThat(answer.expect(202).json()).containsEntry("accepted", 1.0).containsKey("warnings");
        List<Event> events = eventsFrom("007");
        assertThat(events).extracting(Event::origin).hasSize(2).doesNotHaveDuplicates();
        assertThat(events.get(0).time()).isEqualTo(Times.parse("2019-11-01T07:00:00Z"));
        assertThat(Values.toNumber(events.get(0).data().get("speed"))).isEqualTo(41);
        assertThat(events.get(1).data().get("speed")).isNull();
        assertThat(receiver.post("/api/v1/inputs/road/events", "1").expect(404).detail())
                .contains("did you mean 'roads'");
    }

    @Test
    void aSmallBodyThatOutgrowsOneMessageIsRefusedWholeAndTheAdviceWorks() {
        receiver.put("/api/v1/inputs/grows", "type: water").expect(201);
        String header = "a," + "n".repeat(10_000) + "\n";

        String detail = receiver.post("/api/v1/inputs/grows/events", header + "1,2\n".repeat(2000))
                .expect(413)
                .detail();
        assertThat(detail).contains("16 MiB");
        assertThat(eventsFrom("grows")).isEmpty();

        int most = Integer.parseInt(detail.replaceAll(".*at most (\\d+).*", "$1"));
        receiver.post("/api/v1/inputs/grows/events", header + "1,2\n".repeat(most))
                .expect(202);
        assertThat(batchesFrom("grows"))
                .singleElement()
                .satisfies(batch -> assertThat(batch.readings()).hasSize(most));
    }

    @Test
    void withoutTheBrokerEventsAreSpooledAndTheReceiverStaysReady() {
        receiver.brokerAway(true);
        try {
            receiver.post(EVENTS, event("outage", 1)).expect(202);
            receiver.get("/actuator/health/readiness").expect(200);
            assertThat(receiver.get("/actuator/health").expect(503).text()).contains("wait in the receiver's spool");
            assertThat(eventsFrom("outage")).isEmpty();
        } finally {
            receiver.brokerAway(false);
        }
        receiver.post(EVENTS, event("outage", 2)).expect(202);

        await().atMost(Waiting.PATIENCE)
                .untilAsserted(() -> assertThat(eventsFrom("outage"))
                        .extracting(event -> event.data().get("level"))
                        .containsExactly(1.0, 2.0));
    }
}
