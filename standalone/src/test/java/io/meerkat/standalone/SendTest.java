package io.meerkat.standalone;

import static io.meerkat.standalone.SharedSite.succeeded;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.standalone.Door.Fault;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedSite.Resolver.class)
class SendTest {
    private final SharedSite site;

    SendTest(SharedSite site) {
        this.site = site;
    }

    /** Equal times, so that none is late and only its id can tell a repeated one. */
    private Path numbered(String type, int count, boolean timed) {
        site.apply("{kind: rule, name: X, type: X, when: last, emit: {seen: count(n over 1h)}}".replace("X", type));
        String time = timed ? ", \"time\": \"" + Instant.now() + "\"" : "";
        return site.file(
                "jsonl",
                IntStream.rangeClosed(1, count)
                        .mapToObj(n -> "{\"type\": \"%s\", \"source\": \"s\", \"n\": %d, \"last\": %b%s}"
                                .formatted(type, n, n == count, time))
                        .collect(Collectors.joining("\n")));
    }

    private double seenBy(String rule) {
        return site.awaitList(1, "composites", "--rule", rule)
                .get(0)
                .get("data")
                .get("seen")
                .number();
    }

    private static String bookmark(Call failed, int which) {
        return Pattern.compile("--resume (\\S+)")
                .matcher(failed.err())
                .results()
                .toList()
                .get(which)
                .group(1);
    }

    @Test
    void anOldFileRunsNoActionUnlessToldToAndIsSentInTimeOrder() {
        site.apply("""
                {kind: input, name: cellar, type: cellar, source: "{room}", time: "{at}"}
                ---
                {kind: action, name: fan, http: {url: "http://127.0.0.1:1/"}}
                ---
                {kind: rule, name: cellar, type: cellar, when: c > 8, actions: [fan]}
                """);
        String newestFirst = "at;room;c\n" + Instant.now() + ";X;3\n2024-01-05 10:00;X;9,5\n";

        site.run("send", "--input", "cellar", site.file("csv", newestFirst.replace("X", "stopped")))
                .isRefused("nothing was sent: 1 of 2 events is over an hour old", "2024-01-05T10:00:00Z", "--act");
        assertThat(site.run(
                                "send",
                                "--input",
                                "cellar",
                                "--no-actions",
                                site.file("csv", newestFirst.replace("X", "quiet")))
                        .out())
                .startsWith("Sent 2 events from 2024-01-05T10:00:00Z to ");
        succeeded(site.run("send", "--input", "cellar", "--act", site.file("csv", newestFirst.replace("X", "loud"))));

        assertThat(site.awaitList(4, "composites", "--rule", "cellar"))
                .extracting(
                        row -> row.get("key").text() + " " + row.get("state").text())
                .containsExactly("quiet raised", "quiet cleared", "loud raised", "loud cleared");
        assertThat(site.awaitList(1, "executions", "--action", "fan"))
                .extracting(row -> row.get("key").text())
                .containsExactly("loud");
        assertThat(site.run("get", "executions", "--rule", "cellar", "--until", "1h")
                        .out())
                .doesNotContain("loud");
        assertThat(site.run("get", "executions", "--rule", "cellar", "--since", "1h")
                        .out())
                .containsPattern("TIME +ACTION +RULE +KEY +STATUS +ATTEMPTS +REASON\n\\S+ +fan +cellar +loud ");
    }

    @Test
    void aFaultInAnyFileStopsItBeforeAnythingIsSent() {
        Path good = numbered("checked", 3, true);
        Path bad = site.file("jsonl", "{\"type\": \"t\", \"source\": \"s\"}\n{\"type\": \"t\"}");
        Path large = site.file("jsonl", "{\"type\": \"t\", \"source\": \"s\", \"v\": \"" + "x".repeat(70_000) + "\"}");

        site.run("send", good, bad).isRefused("line 2", "source");
        site.run("send", good, large).isRefused("line 1", "larger than 64 KiB");
        site.run("send", good, site.file("csv", "at,c\n2026-01-05 10:00,3\n")).isRefused("needs an input", "--input");
        site.run("send", good, "--input", "absent").isRefused("there is no input 'absent'");
        site.run("send", good, "--act", "--no-actions").isRefused("cannot be combined");
        site.run("send", good, "--resume", "0123456789-1-of-4").isRefused("had 4 events, and these files have 3");

        site.send("{\"type\": \"checked\", \"source\": \"s\", \"n\": 1, \"last\": true}");
        assertThat(seenBy("checked")).isEqualTo(1);
    }

    @Test
    void theIngestTokenIsEnoughWithAnInputFromAFile() {
        Path input = site.file("yaml", "{kind: input, name: gate, type: gate}");
        Path rows = site.file("csv", "open,n\ntrue,1\n");

        assertThat(site.runAt(site.url(), "ingest", "send", "--input", "gate", rows)
                        .err())
                .contains("give its definition with -f");
        assertThat(site.runAt(site.url(), "ingest", "send", "-f", input, rows).out())
                .isEqualTo("Sent 1 event.\n");
    }

    /** The site also finds the first requests too large. */
    @Test
    void eachEventCountsOnceThroughRefusalsAndLostAnswers() throws IOException {
        Path file = numbered("retried", 4500, true);
        Fault[] faults = {
            Fault.NONE,
            Fault.TOO_MANY,
            Fault.NONE,
            Fault.NONE,
            Fault.UNAVAILABLE_BUT_STORED,
            Fault.NONE,
            Fault.ANSWER_LOST
        };
        try (var door = new Door(site, "", faults)) {
            Call call = succeeded(site.runAt(door.url(), "ingest", "send", file));

            assertThat(call.err()).contains("answered 429", "answered 503", "no answer from");
        }
        assertThat(seenBy("retried")).isEqualTo(4500);
    }

    @Test
    void aFailureHalfWaySaysWhatWasSentAndHowToGoOn() throws IOException {
        Path file = numbered("resumed", 2500, true);
        try (var door = new Door(site, "", Fault.NONE, Fault.NONE, Fault.NONE, Fault.ANSWER_LOST, Fault.REFUSED)) {
            Call failed = site.runAt(door.url(), "ingest", "send", file);

            assertThat(failed.code()).isEqualTo(1);
            assertThat(failed.err())
                    .containsPattern("accepted: 1000, up to \\S+; perhaps accepted: the next 1000; not sent: 500");
            assertThat(site.run("send", file, "--resume", bookmark(failed, 0)).out())
                    .startsWith("Sent the last 1500 of 2500 events");
        }
        assertThat(seenBy("resumed")).isEqualTo(2500);
    }

    @Test
    void eventsWithoutATimeAreNotRepeatedWhenInDoubt() throws IOException {
        Path file = numbered("untimed", 3, false);
        try (var door = new Door(site, "", Fault.TOO_MANY, Fault.NONE, Fault.TOO_MANY, Fault.UNAVAILABLE_BUT_STORED)) {
            Call failed = site.runAt(door.url(), "ingest", "send", file);

            assertThat(failed.code()).isEqualTo(1);
            assertThat(failed.err()).contains("accepted: 0; perhaps accepted: the next 3", "could then count twice");
            assertThat(bookmark(failed, 1)).endsWith("-3-of-3");
        }
        assertThat(seenBy("untimed")).isEqualTo(3);
    }
}
