package io.meerkat.standalone;

import static io.meerkat.standalone.Call.write;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.connectors.testing.Target;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows simulated alarms through all the services, to a stand-in for a pager or an Alertmanager. */
@Tag("long")
class AlarmsAreHeardTest {
    @TempDir
    Path dir;

    @AutoClose
    private final Target target = new Target();

    @Test
    void aSinkShowsAnAlarmJustWhileItIsToBeHeard() throws Exception {
        try (Serving site = start("""
                {kind: rule, name: power-out, type: mains, when: volts < 100}
                ---
                {kind: rule, name: warm, type: t, when: c > 8, inhibitedBy: [{rule: power-out, on: []}]}
                ---
                {kind: sink, name: alerts, rules: [warm], alertmanager: {url: "SERVER", every: 1d}}
                """)) {
            site.post("/events", event("mains", "m", "volts", 0));
            site.post("/events?actions=false", event("t", "f1", "c", 9));
            site.post("/events", event("mains", "m", "volts", 230));
            awaitLastAlert("\"warm raised for f1\"");
            site.post("/rules/warm/mute?for=1h", "");
            awaitLastAlert("(still active, but muted)");
            site.open("DELETE", "/api/v1/rules/warm/mute", site.token).body().close();
            awaitLastAlert("\"warm raised for f1\"");
            site.post("/events", event("mains", "m", "volts", 0));
            awaitLastAlert("(still active, but inhibited)");

            assertThat(site.list("/composites?rule=warm&order=newest&limit=1"))
                    .map(item -> item.get("state").text())
                    .containsExactly("raised");
            assertThat(site.list("/composites?rule=warm")).hasSize(1);
        }
    }

    @Test
    void alarmsPastTheRoutesRoomEscalateAndClearThroughARestart() throws Exception {
        String route = """
                ---
                {kind: route, name: NAME, rules: [warm], wait: 1s, steps: [page, {action: manager, after: 30s}]}
                """;
        String definitions = """
                {kind: rule, name: warm, type: t, when: c > 8}
                ---
                {kind: action, name: page, http: {url: "SERVER/page", body: {route: "{route}", title: "{title}"}}}
                ---
                {kind: action, name: manager, http: {url: "SERVER/manager", body: {route: "{route}", title: "{title}"}}}
                """
                + IntStream.range(0, 4)
                        .mapToObj(i -> route.replace("NAME", "r" + i))
                        .collect(joining());
        try (Serving site = start(definitions)) {
            flood(site, 9);
            awaitTold("/page", "\\d+ alarms?");
        }
        try (Serving site = start(definitions)) {
            awaitTold("/manager", ".* unanswered after 30s");
            flood(site, 1);
            awaitTold("/page", ".* cleared.*");
            awaitTold("/manager", ".* cleared.*");
            await().atMost(Serving.PATIENCE)
                    .until(() -> site.list("/alarm-groups").isEmpty());
        }
    }

    private Serving start(String definitions) throws Exception {
        Path file = write(dir, "site.yaml", definitions.replace("SERVER", target.url("")));
        return new Serving("up", "--port", 0, "--data-dir", dir.resolve("data"), "-f", file);
    }

    private static void flood(Serving site, int celsius) throws Exception {
        for (int from = 0; from < 20_000; from += 1_000) {
            String events = IntStream.range(from, from + 1_000)
                    .mapToObj(i -> event("t", "f" + i, "c", celsius))
                    .collect(joining(",", "[", "]"));
            assertThat(site.post("/events", events)).isEqualTo(202);
        }
    }

    /** Each of the four routes covers every alarm. */
    private void awaitTold(String path, String title) {
        await().atMost(Duration.ofMinutes(3))
                .untilAsserted(() -> assertThat(target.received(path).stream()
                                .map(call -> call.field("title"))
                                .filter(text -> text.matches(title))
                                .mapToInt(text -> Integer.parseInt(text.split(" ", 2)[0]))
                                .sum())
                        .isEqualTo(4 * 20_000));
    }

    private void awaitLastAlert(String text) {
        await().atMost(Serving.PATIENCE).untilAsserted(() -> {
            List<Target.Received> calls = target.received("/api/v2/alerts");
            assertThat(calls).last().satisfies(call -> assertThat(call.body()).contains(text));
        });
    }

    private static String event(String type, String source, String field, int value) {
        return "{\"type\": \"%s\", \"source\": \"%s\", \"data\": {\"%s\": %d}}".formatted(type, source, field, value);
    }
}
