package io.meerkat.standalone;

import static io.meerkat.standalone.SharedSite.succeeded;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** {@code get} for tables, {@code tail} and {@code explain}. */
@ExtendWith(SharedSite.Resolver.class)
class WatchTest {
    private final SharedSite site;

    WatchTest(SharedSite site) {
        this.site = site;
    }

    private void sendNumbers(String type, int first, int last) {
        site.send(IntStream.rangeClosed(first, last)
                .mapToObj(n -> "{\"type\": \"%s\", \"source\": \"s\", \"n\": %d}".formatted(type, n))
                .collect(Collectors.joining("\n")));
    }

    @Test
    void aHistoryIsReadThroughItsPagesAndATableHasItsNewest() {
        site.apply("{kind: rule, name: each, pattern: [{name: a, type: each}], message: 'no. {n}'}");
        sendNumbers("each", 1, 1100);

        assertThat(site.awaitList(1100, "composites", "--rule", "each"))
                .extracting(composite -> composite.get("message").text())
                .isEqualTo(
                        IntStream.rangeClosed(1, 1100).mapToObj(n -> "no. " + n).toList());
        Call table = site.run("get", "composites", "--rule", "each", "--since", "1h");
        assertThat(table.out())
                .hasLineCount(51)
                .containsSubsequence("DETAILS\n", "no. 1051\n")
                .endsWith("no. 1100\n");
        assertThat(table.err()).contains("the newest 50");
        assertThat(site.run("get", "composites", "--rule", "each", "--until", "1h")
                        .out())
                .doesNotContain("no. ");
        assertThat(site.run("get", "composites", "--rule", "each", "--limit", 1050, "--csv")
                        .out())
                .hasLineCount(1051)
                .containsPattern("data\n\\S+,each,s,matched,warning,no. 51,,\n");
    }

    @Test
    void alarmsSourcesAndExplanationsShowWhatIsGoingOn() {
        site.apply("{kind: rule, name: warm, type: room, when: dampp > 1 || c > 8, message: 'at {c}'}");
        site.send("{\"type\": \"room\", \"source\": \"=a&b ü\", \"c\": 9.5, \"damp\": 0}");
        site.awaitList(1, "alarms", "--key", "=a&b ü");

        assertThat(site.run("get", "alarms", "--rule", "warm").out())
                .containsPattern("warm +=a&b ü +warning +active +\\S+ +at 9.5\n");
        assertThat(site.run("get", "sources", "--csv").out())
                .containsPattern("\n'=a&b ü,room,\\S+,\"\\{\"\"c\"\":9.5,\"\"damp\"\":0}\"\n");
        assertThat(site.run("get", "cluster").out()).hasLineCount(6).containsPattern("decider +\\S+ +ready");
        Call why = site.run("explain", "warm", "=a&b ü");
        assertThat(why.out()).contains("when: c > 8 is true, with c = 9.5", "fired 1, dampp unknown in 1 event");
        assertThat(why.err()).contains("did you mean 'damp'");
        assertThat(site.run("explain", "warm", "cellar").out())
                .contains("no event has reached the rule for key cellar");
    }

    @Test
    void thresholdsAreThoseThatRulesUse() throws Exception {
        site.apply("{kind: model, name: frost, type: frost, features: [c, wind]}");
        assertThat(site.post(
                        "/models/frost/pin", "{\"key\": \"field\", \"thresholds\": {\"c\": -1.23456, \"wind\": 4}}"))
                .isEqualTo(200);

        assertThat(site.run("get", "thresholds").out()).containsPattern("frost +field +all +c +-1.235 +pinned");
        assertThat(site.run("get", "thresholds", "frost", "--csv").out())
                .hasLineCount(3)
                .contains("frost,field,all,c,-1.23456,pinned,");
    }

    @Test
    void aMisspeltNameOrAFilterThatWouldDoNothingIsRefused() {
        site.apply("{kind: rule, name: spelling, type: spelling, when: v}");

        site.run("explain", "speling").isRefused("did you mean 'spelling'");
        site.run("get", "composites", "--rule", "speling").isRefused("did you mean 'spelling'");
        site.run("get", "alrams").isRefused("did you mean 'alarms'");
        site.run("get").isRefused("say what to get", "sources");
        site.run("get", "alarms", "--since", "1h").isRefused("--since", "does not apply to alarms");
        site.run("get", "alarms", "spelling").isRefused("unexpected argument", "--rule");
        site.run("get", "composites", "--since", "yesterday").isRefused("--since");
        site.run("get", "executions", "--status", "broken").isRefused("status", "failed");
        assertThat(site.run("get", "composites", "--rule", "spelling"))
                .isEqualTo(new Call(0, "", "No composites were found.\n"));
    }

    @Test
    void tailLosesAndRepeatsNothingWhenItIsCutOffBeforeOrAfterItsFirstEvent() throws Exception {
        site.apply("{kind: rule, name: tailed, pattern: [{name: a, type: tailed}], message: '{n}'}");
        sendNumbers("tailed", 1, 1);
        site.awaitList(1, "composites", "--rule", "tailed");
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        try (var door = new Door(site, "")) {
            String[] args = Call.words(site.at(door.url(), "read", "tail", "--rule", "tailed", "--limit", 4, "--json"));
            var code = CompletableFuture.supplyAsync(() -> Meerkat.run(out, err, args));
            for (int last : new int[] {3, 5}) {
                await().atMost(Serving.PATIENCE).until(door::hasStreams);
                door.down = true;
                door.cutStreams();
                sendNumbers("tailed", last - 1, last);
                site.awaitList(last, "composites", "--rule", "tailed");
                door.down = false;
                await().atMost(Serving.PATIENCE)
                        .until(() -> code.isDone() || out.toString(UTF_8).contains("\"message\":\"" + last));
            }
            var tail = new Call(code.get(1, TimeUnit.MINUTES), out.toString(UTF_8), err.toString(UTF_8));

            assertThat(succeeded(tail).json())
                    .extracting(composite -> composite.get("message").text())
                    .containsExactly("2", "3", "4", "5");
            assertThat(tail.err()).contains("The connection was lost", "Connected again");
        }
        assertThat(site.run("tail", "--rule", "tailed", "--since", Instant.EPOCH, "--limit", 2)
                        .out())
                .matches("TIME +RULE +KEY +STATE +DETAILS\n.* matched +1\n.* matched +2\n");
    }
}
