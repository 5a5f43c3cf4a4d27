package io.meerkat.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.testing.Target;
import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.LogsOnFailure;
import io.meerkat.system.deployment.OneProcess;
import io.meerkat.system.deployment.Site;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * No page is lost and no pump is left on, with default settings on {@code meerkat up}. The outages take most of a minute, so
 * they all begin before the first test, and the tests that wait for them come last.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ActionsIT {
    private static final int FLOOD = 20_000;

    private final Site site = new Site(new OneProcess("actions"));
    private final int relayPort = Target.unusedPort();
    private final int pagerPort = Target.unusedPort();
    private final List<String> slowRelay = new CopyOnWriteArrayList<>();

    @RegisterExtension
    final LogsOnFailure logs = new LogsOnFailure(site.deployment());

    @BeforeAll
    void beginTheOutages() {
        site.deployment().start(Deployment.OFTEN);
        site.createCall("/actions/call-plumber");
        site.create(
                "/actions/far-pump",
                "{steps: [{http: {url: '%s'}}, {wait: 1s}], finally: [{http: {url: 'http://127.0.0.1:%d/off'}}], fallback: call-plumber}"
                        .formatted(site.target().url("/far/on/"), relayPort));
        site.create("/actions/far-page", "http: {url: 'http://127.0.0.1:%d/page'}".formatted(pagerPort));
        site.create(
                "/actions/slow-pump",
                "{steps: [{http: {url: '%s', timeout: 2s}}], finally: [{http: {url: '%s'}}], delivery: at-most-once}"
                        .formatted(site.target().url("/slow/on"), site.target().url("/slow/off")));
        var firstOff = new CountDownLatch(1);
        site.target().replies("/slow/on", exchange -> {
            firstOff.await();
            slowRelay.add("on");
        });
        site.target().replies("/slow/off", exchange -> {
            slowRelay.add("off");
            firstOff.countDown();
            exchange.sendResponseHeaders(200, -1);
        });
        for (String action : List.of("far-pump", "far-page", "slow-pump")) {
            alarmRule(action, "actions: [" + action + "]");
            reads(action, "shelf", true);
        }
    }

    @AfterAll
    void stop() {
        site.close();
    }

    @Test
    @Order(1)
    void aClearEndsAWateringAndItsOtherActionsFollow() {
        watering("bed", "5m30s");
        site.create(
                "/actions/bed-page", "http: {url: '%s'}".formatted(site.target().url("/bed/page/")));
        site.create(
                "/actions/bed-stop", "http: {url: '%s'}".formatted(site.target().url("/bed/stop/")));
        alarmRule("bed", "actions: [bed, bed-page], onClear: [bed-stop]");
        reads("bed", "shelf", true);
        site.await(1, () -> site.calls("/bed"));

        reads("bed", "shelf", false);

        assertThat(site.await(4, () -> site.calls("/bed")))
                .map(Target.Received::target)
                .containsExactly("/bed/on/", "/bed/off/", "/bed/page/", "/bed/stop/");
        awaitStatuses("bed", "cancelled", "succeeded", "succeeded");
    }

    @ParameterizedTest
    @Order(2)
    @ValueSource(strings = {"deleted", "disabled", "muted", "key-muted"})
    void queuedPumpsDoNotStartOnceTheirRuleIs(String name) {
        watering(name, "1ms");
        Runnable release = site.target().holds("/" + name + "/on/");
        String rule = "pattern: [{name: it, type: %1$s}], actions: [%1$s]".formatted(name);
        site.create("/rules/" + name, "{" + rule + "}");
        site.post(Stream.of("a", "a", "b", "b")
                .map(key -> Site.event(name, key, Map.of()))
                .toList());
        site.await(2, () -> site.calls("/" + name + "/on"));

        switch (name) {
            case "deleted" -> site.request("DELETE", "/rules/" + name, "").expect(204);
            case "disabled" -> site.change("/rules/" + name, "{enabled: false, " + rule + "}");
            default ->
                site.request("POST", "/rules/" + name + "/mute?for=1h" + (name.equals("muted") ? "" : "&key=a"), "")
                        .expect(200);
        }

        boolean onlyOneKey = name.equals("key-muted");
        awaitStatuses(name, "running", "cancelled", "running", onlyOneKey ? "pending" : "cancelled");
        release.run();
        awaitStatuses(name, "succeeded", "cancelled", "succeeded", onlyOneKey ? "succeeded" : "cancelled");
        assertThat(site.calls("/" + name + "/on"))
                .hasSize(onlyOneKey ? 3 : 2)
                .hasSameSizeAs(site.calls("/" + name + "/off"));
    }

    @Test
    @Order(3)
    void anOldExcursionThatHasClearedStartsNoPump() {
        watering("upload", "1ms");
        alarmRule("upload", "actions: [upload]");
        Instant lastWeek = Instant.now().minus(Duration.ofDays(7));

        site.post(IntStream.range(0, 60)
                .mapToObj(minute -> Site.event(
                        "upload",
                        "shelf",
                        lastWeek.plusSeconds(60L * minute),
                        Map.of("dry", minute > 10 && minute < 40)))
                .toList());

        awaitStatuses("upload", "cancelled");
        assertThat(site.calls("/upload")).isEmpty();
    }

    @Test
    @Order(4)
    void everyCallReachesAServerThatClosesItsConnections() throws IOException {
        var answered = new AtomicInteger();
        try (var server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            new Thread(() -> answerAsHttp10(server, answered)).start();
            site.create(
                    "/actions/old",
                    "{http: {url: 'http://127.0.0.1:%d/', method: GET}, delivery: at-most-once}"
                            .formatted(server.getLocalPort()));
            site.create("/rules/old", "{pattern: [{name: it, type: old}], actions: [old]}");

            site.post(Collections.nCopies(20, Site.event("old", "relay", Map.of())));

            awaitStatuses("old", Collections.nCopies(20, "succeeded").toArray(String[]::new));
            assertThat(answered).hasValue(20);
        }
    }

    /** The flood's target answers nothing until the other rule's call has come, so that call cannot have queued behind it. */
    @Test
    @Order(5)
    void aFloodOfAlarmsHoldsUpNoOtherRuleAndNoneOfItExpires() {
        var pages = new AtomicInteger();
        var release = new CountDownLatch(1);
        try (var pager = new Target()) {
            pager.replies("/page", exchange -> {
                release.await();
                pages.incrementAndGet();
                exchange.sendResponseHeaders(200, -1);
            });
            site.create("/actions/flood", "http: {url: '%s', method: GET, timeout: 5m}".formatted(pager.url("/page")));
            site.createCall("/actions/pump-off");
            alarmRule("flood", "actions: [flood]");
            alarmRule("tank", "actions: [pump-off]");

            site.post(IntStream.range(0, FLOOD)
                    .mapToObj(key -> Site.event("flood", "k" + key, Map.of("dry", true)))
                    .toList());
            reads("tank", "tank", true);

            site.await(1, () -> site.calls("/actions/pump-off"));
            release.countDown();
            site.deployment().await().atMost(Duration.ofMinutes(3)).until(() -> pages.get() >= FLOOD);
            site.deployment()
                    .await()
                    .until(() ->
                            site.list("/executions?rule=flood&status=running").isEmpty());
            assertThat(site.list("/executions?rule=flood&status=succeeded")).hasSize(FLOOD);
            assertThat(pages).hasValue(FLOOD);
        }
    }

    @Test
    @Order(6)
    void aPageIsSentOnceThePagerIsBack() {
        site.await(1, () -> site.list("/alarms?rule=meerkat.action-retrying"));

        try (var pager = new Target(pagerPort)) {
            awaitStatuses("far-page", "succeeded");
            assertThat(pager.received("/page")).hasSize(1);
        }
        site.deployment()
                .await()
                .until(() -> site.list("/alarms?rule=meerkat.action-retrying").isEmpty());
    }

    @Test
    @Order(7)
    void offIsSentOnceTheRelayIsBack() {
        assertThat(site.await(1, () -> site.list("/alarms?rule=meerkat.finally-failing"))
                        .get(0)
                        .required("severity")
                        .asString())
                .isEqualTo("critical");
        awaitStatuses("far-pump", "retrying", "succeeded");
        assertThat(site.calls("/actions/call-plumber")).hasSize(1);
        assertThat(site.deployment().output()).containsPattern("WARN.*finally of the action 'far-pump'");

        try (var relay = new Target(relayPort)) {
            awaitStatuses("far-pump", "succeeded", "succeeded");
            assertThat(relay.received("/off")).hasSize(1);
        }
        site.deployment()
                .await()
                .until(() -> site.list("/alarms?rule=meerkat.finally-failing").isEmpty());
    }

    @Test
    @Order(8)
    void anOnThatLandsAfterItsOffIsFollowedByAnother() {
        assertThat(site.await(3, () -> slowRelay)).containsExactly("off", "on", "off");
        awaitStatuses("slow-pump", "unknown");
        assertThat(Site.each("key", site.list("/alarms?rule=meerkat.action-failed")))
                .contains("slow-pump");
    }

    @Nested
    class Stopped extends CleanStop {
        Stopped() {
            super(site);
        }
    }

    private void watering(String name, String wait) {
        site.create(
                "/actions/" + name,
                "{steps: [{http: {url: '%s', timeout: 5m}}, {wait: %s}], finally: [{http: {url: '%s'}}]}"
                        .formatted(
                                site.target().url("/" + name + "/on/"),
                                wait,
                                site.target().url("/" + name + "/off/")));
    }

    private void alarmRule(String name, String actions) {
        site.create("/rules/" + name, "{type: %s, when: dry, %s}".formatted(name, actions));
    }

    private void reads(String type, String source, boolean dry) {
        site.post(Site.event(type, source, Map.of("dry", dry)));
    }

    private void awaitStatuses(String rule, String... statuses) {
        site.deployment()
                .await()
                .untilAsserted(() -> assertThat(Site.each("status", site.list("/executions?rule=" + rule)))
                        .containsExactly(statuses));
    }

    private static void answerAsHttp10(ServerSocket server, AtomicInteger answered) {
        while (!server.isClosed()) {
            try (Socket client = server.accept()) {
                var lines = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
                if (lines.lines().takeWhile(line -> !line.isEmpty()).count() > 0) {
                    answered.incrementAndGet();
                    client.getOutputStream().write("HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok".getBytes(UTF_8));
                }
            } catch (IOException closed) {
                // The test is over, or else it will miss this call.
            }
        }
    }
}
