package io.meerkat.standalone;

import static io.meerkat.standalone.Call.meerkat;
import static io.meerkat.standalone.SharedSite.succeeded;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.standalone.Door.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** {@code apply} and {@code delete}, {@code get} for definitions, and the ways to a site. */
@ExtendWith(SharedSite.Resolver.class)
class ApplyTest {
    /** In the worst order. Each test puts its own word in place of X. */
    private static final String FARM = """
            {kind: rule, name: X-echo, pattern: [{name: a, type: rule.X-dry}]}
            ---
            {kind: rule, name: X-dry, type: X, when: 'v < threshold("X").v', actions: [X-pump]}
            ---
            {kind: action, name: X-pump, http: {url: "http://127.0.0.1:1/"}, fallback: X-page}
            ---
            {kind: action, name: X-page, http: {url: "http://127.0.0.1:1/"}}
            ---
            {kind: model, name: X, type: X, features: [v]}
            ---
            {kind: input, name: X, type: X}
            """;

    private final SharedSite site;

    ApplyTest(SharedSite site) {
        this.site = site;
    }

    private Path farm(String word) {
        return site.file("yaml", FARM.replace("X", word));
    }

    private static List<String> results(Call call) {
        return succeeded(call).json().stream()
                .map(row -> row.get("name").text() + " " + row.get("result").text()
                        + row.get("state").orElse("", state -> " " + state.text()))
                .toList();
    }

    @Test
    void registersEachAfterWhatItNamesAndSaysWhatBecameOfIt() {
        Call first = site.run("apply", "-f", farm("a"), "--json");
        assertThat(results(first))
                .containsExactly("a new", "a new", "a-page new", "a-pump new", "a-dry new", "a-echo new");
        assertThat(first.err()).contains("6 new.").doesNotContain("there is no");

        Path edited = site.file("yaml", """
                {kind: rule, name: a-echo, pattern: [{name: a, type: rule.a-dry, times: 2}]}
                ---
                {kind: rule, name: a-dry, type: a, when: v < 3, actions: [a-pmup]}
                ---
                {kind: model, name: a, type: a, features: [w]}
                ---
                {kind: input, name: a, type: a}
                """);
        Call dry = site.runAt(site.url(), "read", "apply", "-f", edited, "--json", "--dry-run");
        Call real = site.run("apply", "-f", edited, "--json");

        assertThat(results(real))
                .containsExactly("a same", "a changed reset", "a-dry changed kept", "a-echo changed reset")
                .isEqualTo(results(dry));
        assertThat(dry.out()).contains("would be halted and its alarms cleared, because the rule's steps changed");
        assertThat(List.of(dry.err(), real.err()))
                .allMatch(err -> err.contains("rule 'a-dry': there is no action 'a-pmup'; did you mean 'a-pump'?"));
        assertThat(site.run("apply", "-f", edited).out()).containsPattern("rule +a-echo +same +2");
    }

    @Test
    void oneThatTheSiteWouldRefuseStopsThemAll() {
        site.apply("{kind: rule, name: b-1, pattern: [{name: a, type: rule.b-2}]}");
        Path cycle = site.file("yaml", """
                {kind: input, name: b-innocent, type: b}
                ---
                {kind: rule, name: b-2, pattern: [{name: a, type: rule.b-1}]}
                """);

        site.run("apply", "-f", cycle).isRefused("rule 'b-2'", "cycle", "Nothing was registered");
        site.run("get", "input", "b-innocent").isRefused("there is no input 'b-innocent'");
    }

    @Test
    void ridesOutALostAnswerAndSaysWhereItStopped() throws IOException {
        try (var door = new Door(site, "", Fault.ANSWER_LOST, Fault.NONE, Fault.NONE, Fault.REFUSED)) {
            Call call = site.runAt(door.url(), "admin", "apply", "-f", farm("c"));

            assertThat(call.code()).isEqualTo(1);
            assertThat(call.out()).hasLineCount(3).containsPattern("input +c +new +1");
            assertThat(call.err()).contains("action 'c-page': ", "2 of 6 definitions had been registered");
        }
    }

    @Test
    void whatGetPrintsIsTakenBackUnchanged() {
        site.apply(FARM.replace("X", "cámara") + """
                ---
                kind: rule
                name: "007"
                description: "two\\nlines, \\e[2J and \\u202e"
                type: "true"
                when: "!open && v > 1.50"
                message: "{source}: #1"
                maxKeys: 1e3
                active: {days: [mon], from: "06:00"}
                """);
        for (Call got : List.of(site.run("get", "definitions"), site.run("get", "definitions", "--json"))) {
            assertThat(results(site.run("apply", "--json", "-f", site.file("yaml", got.out()))))
                    .contains("007 same", "cámara-pump same")
                    .allMatch(result -> result.endsWith(" same"));
        }
        assertThat(site.run("get", "rule", "cámara-echo").out()).isEqualTo("""
                --- # version 1
                kind: rule
                name: cámara-echo
                pattern:
                  - name: a
                    type: rule.cámara-dry
                """);
    }

    @Test
    void deletesAllOrNothingAndNotWhatIsStillNeeded() {
        Path farm = farm("d");
        succeeded(site.run("apply", "-f", farm));

        site.run("delete", "rule", "d-echo", "d-dyr").isRefused("no rule 'd-dyr'; did you mean 'd-dry'?");
        site.run("delete", "action", "d-pump").isRefused("the rule 'd-dry' needs the action 'd-pump'", "--force");
        site.run("delete", "rlue", "d-echo").isRefused("did you mean 'rule'");
        site.run("delete", "rules").isRefused("a KIND and a NAME");
        assertThat(site.run("delete", "-f", farm, "--dry-run").err()).contains("6 deleted", "nothing was deleted");
        assertThat(results(site.run("delete", "models", "d", "--force", "--json")))
                .containsExactly("d deleted");
        assertThat(results(site.run("delete", "-f", farm, "--json")))
                .containsExactly(
                        "d absent", "d-echo deleted", "d-dry deleted", "d-pump deleted", "d-page deleted", "d deleted");
        site.run("get", "rule", "d-echo").isRefused("there is no rule 'd-echo'");
    }

    @Test
    void findsEachServiceAmongSeveralAddressesAndChangesNothingIfOneIsMissing() throws IOException {
        try (var decider = new Door(site, "rules");
                var others = new Door(site, "inputs|models|actions")) {
            Call alone = site.runAt(decider.url(), "admin", "apply", "-f", farm("e"));
            assertThat(alone.code()).isEqualTo(1);
            assertThat(alone.err()).contains("has no /api/v1/inputs", "needs the receiver", "808{1..5}");

            String all = "http://127.0.0.1:1," + decider.url() + "/api/v1/, " + others.url();
            assertThat(site.runAt(all, "admin", "apply", "-f", farm("e")).err()).endsWith("6 new.\n");
        }
    }

    @Test
    void aWrongAddressOrTokenIsNamed() {
        Path stranger = site.file("txt", "simulated-stranger");
        Path events = site.file("json", "{\"type\": \"f\", \"source\": \"f\"}");

        failsWith(
                meerkat("get", "rules", "--url", "http://127.0.0.1:1"),
                "cannot reach http://127.0.0.1:1",
                "meerkat up");
        failsWith(meerkat("send", events, "--url", site.url(), "--token-file", stranger), "does not know this token");
        failsWith(site.runAt(site.url(), "read", "apply", "-f", farm("f")), "403", "the read token may only read");
        failsWith(site.runAt(site.url() + "/meerkat", "admin", "get", "rules"), "/meerkat has no /api/v1/rules");
        site.runAt("farm.example:8080", "admin", "tail").isRefused("--url", "such as http://127.0.0.1:8080");
        site.run("get", "rule", "../backup").isRefused("there is no rule '../backup'");
    }

    @Test
    void aDryRunTellsWhatTheRealChangeThenDoesToAlarms() throws Exception {
        String table = "{kind: table, name: g-limits, rows: [{source: g-1, gLimit: %d, gBay: north}]}";
        site.apply(table.formatted(5) + """

                ---
                {kind: action, name: g-off, http: {url: "http://127.0.0.1:1/"}}
                ---
                {kind: rule, name: g-hot, type: g, when: v > gLimit, onClear: [g-off]}
                ---
                {kind: model, name: g, type: g, features: [v], per: [gBay]}
                ---
                {kind: route, name: g, rules: [g-none], groupBy: [gBay], steps: [g-off]}
                """);
        site.send("{\"type\": \"g\", \"source\": \"g-1\", \"v\": 7}");
        site.awaitList(1, "alarms", "--rule", "g-hot");
        Path higher = site.file("yaml", table.formatted(9));

        Call dry = site.runAt(site.url(), "read", "apply", "-f", higher, "--fail-on", "effect");
        assertThat(dry.out()).contains("this would clear 1 active alarm (g-hot for g-1) and run the action g-off");
        assertThat(dry.code()).isEqualTo(3);
        try (var door = new Door(site, "", Door.Fault.REFUSED, Door.Fault.TOO_MANY)) {
            site.runAt(door.url(), "read", "apply", "-f", higher, "--fail-on", "effect")
                    .isRefused("a simulated fault");
            assertThat(site.runAt(door.url(), "read", "apply", "-f", higher, "--fail-on", "effect")
                            .code())
                    .isEqualTo(3);
        }
        assertThat(site.run("delete", "rule", "g-hot", "--dry-run").out()).contains("would clear 1 active alarm");
        site.run("delete", "table", "g-limits")
                .isRefused(
                        "the model 'g' reads 'gBay'", "the route 'g' reads 'gBay'", "the rule 'g-hot' reads 'gLimit'");
        assertThat(site.run("get", "alarms", "--rule", "g-hot", "--json").json())
                .hasSize(1);

        assertThat(site.run("apply", "-f", higher).out())
                .contains("this cleared 1 active alarm (g-hot for g-1) and ran the action g-off");
        succeeded(site.run("apply", "-f", higher, "--fail-on", "change,effect"));
        succeeded(site.run("delete", "route", "g"));
    }

    @Test
    void commentsComeBackToTheAdminAlone() {
        String written = """
                # The pager. Its old key was simulated-key.
                kind: action
                name: h-page
                http:
                  url: http://127.0.0.1:1/ # until the move
                """;
        Path file = site.file("yaml", written);
        succeeded(site.run("apply", "-f", file));

        String got = site.run("get", "action", "h-page").out();
        assertThat(got).isEqualTo("--- # version 1\n" + written);
        assertThat(results(site.run("apply", "-f", site.file("yaml", got), "--json")))
                .containsExactly("h-page same");
        assertThat(site.runAt(site.url(), "read", "get", "action", "h-page", "--json")
                        .out())
                .doesNotContain("simulated-key", "until the move");
        succeeded(site.runAt(site.url(), "read", "apply", "-f", file, "--fail-on", "change"));
        assertThat(site.run("apply", "--diff", "-f", site.file("yaml", written.replace("move", "end")))
                        .out())
                .contains(
                        "\n-  url: http://127.0.0.1:1/ # until the move\n+  url: http://127.0.0.1:1/ # until the end");
        assertThat(site.run("get", "action", "h-page").out()).isEqualTo(got);
    }

    @Test
    void aFolderInGitIsAppliedToEveryShardAndPrunedWithCare(@TempDir Path dir) throws Exception {
        String rule = "{kind: rule, name: i-%d, type: i, when: v > 1, actions: [i-fna]}";
        Path folder = Files.createDirectories(dir.resolve("site/rules")).getParent();
        Files.writeString(folder.resolve("input.yaml"), "{kind: input, name: i, type: i}");
        Files.writeString(Files.createDirectory(folder.resolve(".github")).resolve("ci.yaml"), "on: push");
        for (int i = 1; i <= 3; i++) {
            Files.writeString(folder.resolve("rules/" + i + ".yaml"), rule.formatted(i));
        }
        String secrets =
                "--spring.config.import=configtree:" + site.token("admin").getParent() + "/";
        try (var shard = new Serving("up", "--port", 0, "--data-dir", dir.resolve("data"), secrets);
                var stranger = new Door(site, "nothing")) {
            String url = shard.address().toString();
            assertThat(site.runAt(url, "admin", "apply", "-f", folder).err()).contains("rules' are passed over; -R");

            Call all = site.run("apply", "-R", "-f", folder, "--url", stranger.url(), "--url", url, "--json");
            assertThat(all.code()).isEqualTo(1);
            assertThat(all.json()).hasSize(8);
            assertThat(all.err())
                    .contains(
                            url + ": 1 same, 3 new.",
                            site.url() + ": 4 new.",
                            "failed at 1 of 3 sites: " + stranger.url())
                    .contains("2.yaml, line 1)");

            site.runAt(url, "admin", "apply", "--prune", "-f", folder).isRefused("passed over");
            site.runAt(url, "admin", "apply", "--prune", "-R", "-f", Files.createDirectory(dir.resolve("empty")))
                    .isRefused("has no .yaml");
            site.runAt(url, "admin", "apply", "--prune", "-f", folder.resolve("rules/1.yaml"))
                    .isRefused("more than half of the site's rules (2 of 3)", "Nothing was changed");
            Files.delete(folder.resolve("rules/3.yaml"));
            Call drift =
                    site.runAt(url, "read", "apply", "--prune", "-R", "-f", folder, "--diff", "--fail-on", "change");
            assertThat(drift.code()).isEqualTo(3);
            assertThat(drift.out()).contains("--- site/rules/i-3", "-name: i-3");
            Call pruned = site.runAt(url, "admin", "apply", "--prune", "-f", folder.resolve("rules"), "--json");
            assertThat(results(pruned)).containsExactly("i-1 same", "i-2 same", "i-3 deleted");
            assertThat(pruned.err()).contains("The files have no inputs, so those of the site were not pruned: 'i'");
            site.runAt(url, "admin", "get", "rule", "i-3").isRefused("there is no rule 'i-3'");
            assertThat(site.runAt(url, "read", "apply", "--prune", "-f", folder.resolve("rules"), "--fail-on", "change")
                            .code())
                    .as("the site has an input that the files lack")
                    .isEqualTo(3);

            String action = "{kind: action, name: %s, http: {url: 'http://127.0.0.1:1/'}%s}\n---\n";
            Path actions = folder.resolve("actions.yaml");
            Files.writeString(
                    actions, action.formatted("i-fna", ", fallback: i-spare") + action.formatted("i-spare", ""));
            succeeded(site.runAt(url, "admin", "apply", "-R", "-f", folder));
            Files.writeString(actions, action.formatted("i-fna", ""));
            Files.writeString(folder.resolve("rules/1.yaml"), rule.formatted(1).replace("v > 1", "v > 2"));
            assertThat(site.runAt(url, "admin", "apply", "--prune", "-R", "-f", folder, "--dry-run")
                            .err())
                    .contains("1 deleted")
                    .doesNotContain("would be gone");
        }
    }

    private static void failsWith(Call call, String... explanation) {
        assertThat(call.err()).contains(explanation).doesNotContain("Exception", "simulated-");
        assertThat(call.code()).isEqualTo(1);
    }
}
