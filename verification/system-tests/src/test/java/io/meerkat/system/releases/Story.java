package io.meerkat.system.releases;

import static io.meerkat.system.releases.Api.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.testing.Target;
import io.meerkat.service.testing.Response;
import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Site;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/**
 * Leaves a site of simulated sensors in the middle of everything that it can be doing. {@link Sequel} says how each
 * thread must end when the site is opened two days later. So what should have happened by then takes one day, and what
 * should still be open takes thirty.
 */
final class Story {
    /** It is in the stored definitions for good. It lies below the ports of outgoing connections, and above other tests'. */
    private static final int PORT = 28_417;

    /** A path and its document. One that comes twice has two versions. */
    private static final String DEFINITIONS =
            """
            /inputs/gates      {type: count}
            /inputs/gates      {type: count, source: "{gate}"}
            /models/road       {type: traffic, features: [speed]}
            /models/road       {type: traffic, features: [speed], refitEvery: never}
            /actions/page      {http: {url: "TARGET/retired"}}
            /actions/page      {http: {url: "TARGET/page"}, expiresAfter: 30d}
            /actions/water     {steps: [{http: {url: "TARGET/on"}}, {wait: 1d}], finally: [{http: {url: "TARGET/off"}}]}
            /actions/flaky     {http: {url: "TARGET/flaky"}, retry: {attempts: 2, backoff: 1d}, expiresAfter: 30d}
            /actions/refused   {http: {url: "TARGET/refused"}, expiresAfter: 30d}
            /sinks/archive     {http: {url: "TARGET/retired"}, rules: [each]}
            /sinks/archive     {http: {url: "TARGET/archive"}, rules: [each]}
            /rules/gone        {pattern: [{name: it, type: count}], actions: [page]}
            /rules/each        {pattern: [{name: it, type: count}], actions: [page]}
            /rules/dry         {pattern: [{name: it, type: low}], actions: [water, page]}
            /rules/fragile     {pattern: [{name: it, type: crack}], actions: [refused, flaky]}
            /rules/thrice      {pattern: [{name: knock, type: knock, times: 3}], actions: [page]}
            /rules/leak        {pattern: [{name: a, type: level}, {name: b, type: level, where: a.litres - litres > 500}], within: 30d}
            /rules/leak        {pattern: [{name: a, type: level}, {name: b, type: level, where: a.litres - litres > 200}], within: 30d, message: "lost {a.litres - b.litres}"}
            /rules/unanswered  {pattern: [{name: a, type: ring}, {name: b, type: answer, not: true}], within: 1d}
            /rules/silent      {type: alive, silentFor: 1d}
            /rules/held        {type: door, when: open, for: 1d, actions: [page]}
            /rules/warm        {type: air, when: celsius > 8, remind: 30h}
            /rules/sorted      {type: soil, when: moisture < 10, lateness: 1d}
            /rules/filled      {type: flow, when: sum(litres over 30d) >= 100, message: '{sum(litres over 30d)} {median(litres over 3)} {prev(litres)} {latest("valve").position}'}
            /rules/motion      {pattern: [{name: it, type: motion}], cooldown: 30d}
            /rules/slow        {pattern: [{name: it, type: traffic, where: speed < threshold("road").speed}]}
            """.concat(Depot.DEFINITIONS).replace("TARGET", "http://127.0.0.1:" + PORT);

    /** Silence and absence stand still while the site is down, so only a later device time can end them. */
    private static final String LONG_AGO = "\"time\": \"2020-03-02T10:00:00Z\"";

    private Story() {}

    /** The server that the definitions call. Nothing may start before it has the port, or a stranger could be called. */
    static Target target() {
        return Awaitility.await("port " + PORT + " is free")
                .atMost(Deployment.PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .ignoreException(UncheckedIOException.class)
                .until(() -> new Target(PORT), Objects::nonNull);
    }

    static void tell(Api site, Target target) {
        target.answers("/refused", 400);
        target.answers("/flaky", 503);
        // By key, so that a call which timed out and is repeated gets the same answer.
        target.replies("/archive", exchange -> {
            List<Target.Received> calls = target.received("/archive");
            String key = calls.get(calls.size() - 1).field("key");
            exchange.sendResponseHeaders(Map.of("delivered", 200, "dead", 422).getOrDefault(key, 503), -1);
        });
        DEFINITIONS.lines().map(line -> line.split(" +", 2)).forEach(definition -> {
            Response answer = site.request("PUT", definition[0], definition[1]);
            assertThat(answer.status())
                    .as("%s: %s", definition[0], answer.text())
                    .isBetween(200, 201);
        });
        site.request("DELETE", "/rules/gone", "").expect(204);
        site.request("PUT", "/budget", "{mebibytes: 16}").expect(200);
        leaveRulesOpen(site);
        learn(site);
        leaveCallsUnfinished(site);
        Depot.tell(site, target);
    }

    /** For after the last snapshot, so that only the log knows of it. */
    static void addToTheLog(Api site) {
        site.send("knock", "shed");
        site.send("knock", "shed");
        eventually(() -> assertThat(site.list("/rules/thrice/runs?key=shed")).hasSize(2));
    }

    /** For while the broker is away. */
    static void addToTheSpool(Api site) {
        site.send("count", "spooled");
    }

    /** The routes whose answers a later release must still give. */
    static List<String> routes() {
        Stream<String> versions = DEFINITIONS
                .lines()
                .map(line -> line.split(" ", 2)[0] + "/versions")
                .filter(path -> !path.contains("/gone/"))
                .distinct();
        return Stream.concat(
                        Stream.concat(versions, Depot.ROUTES.stream()),
                        Stream.of(
                                "/rules/thrice/runs",
                                "/rules/leak/runs",
                                "/alarms?own=false",
                                "/thresholds?model=road",
                                "/models/road/thresholds",
                                "/models/road/fits?key=free",
                                "/models/road/samples?key=free",
                                "/models/road/thresholds/history?key=free",
                                "/models/road/thresholds/history?key=pinned",
                                "/executions?status=succeeded",
                                "/executions?status=failed",
                                "/composites",
                                "/sinks/archive/dead-letters"))
                .toList();
    }

    private static void leaveRulesOpen(Api site) {
        site.send("knock", "barn");
        site.send("knock", "barn");
        site.send("level", "tank", "\"litres\": 1000");
        site.send("ring", "gate", LONG_AGO);
        site.send("alive", "probe", LONG_AGO);
        site.send("door", "store", "\"open\": true");
        site.send("air", "heeded", "\"celsius\": 9");
        site.send("air", "unheeded", "\"celsius\": 9");
        site.send("soil", "bed", "\"moisture\": 5");
        site.send("valve", "trough", "\"position\": \"ajar\"");
        site.send("flow", "trough", "\"litres\": 35");
        site.send("flow", "trough", "\"litres\": 20");
        site.send("motion", "cooling");
        site.post("/rules/motion/mute?for=30d&key=muted", "");
        eventually(() -> assertThat(site.list("/alarms?rule=warm")).hasSize(2));
        site.post(
                "/alarms/"
                        + site.list("/alarms?key=heeded").get(0).required("id").asString() + "/ack",
                "");
    }

    /** Both keys learn 50, and one is pinned to 30. */
    private static void learn(Api site) {
        site.post(
                "/models/road/history",
                IntStream.range(0, 120)
                        .mapToObj(i ->
                                "{\"type\": \"traffic\", \"source\": \"%s\", \"time\": \"2020-03-02T10:%02d:00Z\", \"speed\": %d}"
                                        .formatted(i < 60 ? "free" : "pinned", i % 60, 19 + i % 2 * 60 + i % 3))
                        .collect(joining("\n")));
        site.post("/models/road/pin", "{key: pinned, thresholds: {speed: 30}, note: road works}");
    }

    private static void leaveCallsUnfinished(Api site) {
        Stream.of("delivered", "dead", "third", "fourth").forEach(gate -> site.send("count", gate));
        site.send("low", "tank");
        site.send("crack", "pipe");
        eventually(() -> {
            assertThat(Site.each("status", site.list("/executions")))
                    .containsExactly(
                            "succeeded",
                            "succeeded",
                            "succeeded",
                            "succeeded",
                            "running",
                            "pending",
                            "failed",
                            "retrying");
            assertThat(site.list("/executions?action=water").get(0).has("waitingUntil"))
                    .isTrue();
            assertThat(site.get("/sinks/archive/status").required("state").asString())
                    .isEqualTo("retrying");
            assertThat(site.list("/sinks/archive/dead-letters")).hasSize(1);
        });
        // The run under way must keep the definition that it began with.
        site.request("PUT", "/actions/water", "{http: {url: \"http://127.0.0.1:" + PORT + "/changed\"}}")
                .expect(200);
    }
}
