package io.meerkat.system.releases;

import static io.meerkat.system.releases.Api.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.testing.Target;
import io.meerkat.system.deployment.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** How the {@link Story} must go on. It runs on every release's data, so what is added here must allow for the older ones. */
final class Sequel {
    static final Duration LATER = Duration.ofDays(2);

    /** Where a sink tells the active alarms again and again. */
    static final String REPEATING = "/alertmanager";

    /**
     * Only a slow machine sees the first, which comes minutes after the opening. The others come if the receiver had
     * noted that the broker was away, just before it was killed.
     */
    private static final Set<String> BY_TIMING = Set.of(
            "meerkat.sink-stuck cleared for archive",
            "meerkat.input-down raised for meters",
            "meerkat.input-down cleared for meters");

    /** The ends of the story that not every way of opening a site has. */
    enum With {
        LOG,
        SPOOL,
        METERS
    }

    private final Api site;
    private final Target target;
    private final Answers answers;
    private final List<String> composites = new ArrayList<>();
    private final List<String> calls = new ArrayList<>();

    private Sequel(Api site, Target target, Answers answers) {
        this.site = site;
        this.target = target;
        this.answers = answers;
    }

    static void check(Api site, Target target, Answers answers, Set<With> ends) {
        answers.assertStillGivenBy(site);
        site.request("GET", "/rules/gone", "").expect(404);
        assertThat(site.get("/budget").required("mebibytes").asInt()).isEqualTo(16);
        var sequel = new Sequel(site, target, answers);
        sequel.whatFellDueMeanwhileHappens(ends);
        sequel.openRunsComplete(ends);
        sequel.windowsMutesAndCooldownsRemember();
        sequel.samplesAndThresholdsServe();
        if (Depot.isIn(answers)) {
            new DepotSequel(site, target, sequel.composites, sequel.calls).check();
        }
        sequel.nothingElseHappens();
        sequel.aDeadLetterCanBeSentAgain();
    }

    private void whatFellDueMeanwhileHappens(Set<With> ends) {
        composites.addAll(List.of("held raised for store", "warm reminder for unheeded", "sorted raised for bed"));
        calls.addAll(List.of("/page held store", "/off dry tank", "/page dry tank", "/flaky fragile pipe"));
        calls.addAll(List.of("/archive each third", "/archive each fourth"));
        if (ends.contains(With.SPOOL)) {
            expectCount("spooled");
        }
        if (ends.contains(With.METERS)) {
            composites.add(Meters.UNREAD);
        }
    }

    private void openRunsComplete(Set<With> ends) {
        for (String door : List.of("barn", "shed")) {
            site.send("knock", door);
            if (door.equals("barn") || ends.contains(With.LOG)) {
                composites.add("thrice matched for " + door);
                calls.add("/page thrice " + door);
            }
        }
        site.send("level", "tank", "\"litres\": 750");
        String monthOn = "\"time\": \"2020-03-30T10:00:00Z\"";
        site.send("answer", "gate", monthOn);
        site.send("alive", "probe", monthOn);
        composites.addAll(List.of(
                "lost 250", "unanswered matched for gate", "silent raised for probe", "silent cleared for probe"));
    }

    private void windowsMutesAndCooldownsRemember() {
        site.send("flow", "trough", "\"litres\": 50");
        site.send("motion", "muted");
        site.send("motion", "cooling");
        site.send("motion", "new");
        composites.addAll(List.of("105 35 20 ajar", "motion matched for new"));
    }

    private void samplesAndThresholdsServe() {
        assertThat(site.post("/models/road/retrain", "").required("items"))
                .hasSize(2)
                .allSatisfy(fit -> {
                    assertThat(fit.required("samples").asInt()).isEqualTo(60);
                    assertThat(fit.requiredAt("/thresholds/speed").asDouble()).isBetween(49.999, 50.001);
                });
        site.send("traffic", "pinned", "\"speed\": 40");
        site.send("traffic", "free", "\"speed\": 40");
        composites.add("slow matched for free");
    }

    /** Every stage keeps the log's order, so once the last event has had its effects, so have the others. */
    private void nothingElseHappens() {
        site.request("POST", "/inputs/gates/events", "{\"gate\": \"last\"}").expect(202);
        expectCount("last");
        List<String> statuses = Depot.isIn(answers)
                ? List.of("succeeded", "failed", "cancelled", "refused")
                : List.of("succeeded", "failed");
        int earlier = answers.of("/composites").size();
        eventually(() -> {
            assertThat(site.list("/composites").stream()
                            .skip(earlier)
                            .map(Sequel::describe)
                            .filter(text -> !BY_TIMING.contains(text)))
                    .containsExactlyInAnyOrderElementsOf(composites);
            assertThat(Site.each("status", site.list("/executions"))).hasSameElementsAs(statuses);
            assertThat(calls()).containsExactlyInAnyOrderElementsOf(calls);
        });
        assertThat(calls())
                .containsSubsequence("/off dry tank", "/page dry tank")
                .containsSubsequence("/archive each third", "/archive each fourth", "/archive each last");
        JsonNode attempts = site.list("/executions?action=flaky").get(0).required("attempts");
        assertThat(Site.each("result", attempts)).containsExactly("unavailable", "succeeded");
        assertThat(Site.each("idempotencyKey", attempts))
                .containsOnly(target.received("/flaky").get(0).header("Idempotency-Key"));
    }

    /** The words of Meerkat's own alarms may change with any release. */
    private static String describe(JsonNode composite) {
        return isOwn(composite)
                ? "%s %s for %s"
                        .formatted(
                                composite.required("rule").asString(),
                                composite.required("state").asString(),
                                composite.required("key").asString())
                : composite.required("message").asString();
    }

    private static boolean isOwn(JsonNode composite) {
        return composite.required("rule").asString().startsWith("meerkat.");
    }

    private void aDeadLetterCanBeSentAgain() {
        assertThat(site.request("POST", "/sinks/archive/dead-letters/resend", "")
                        .status())
                .isBetween(200, 202);
        calls.add("/archive each dead");
        eventually(() -> assertThat(calls()).containsExactlyInAnyOrderElementsOf(calls));
    }

    private void expectCount(String gate) {
        composites.add("each matched for " + gate);
        calls.addAll(List.of("/page each " + gate, "/archive each " + gate));
    }

    private List<String> calls() {
        return target.received("/").stream()
                .filter(call -> !call.target().startsWith(REPEATING))
                .map(call -> call.target() + " " + call.field("rule") + " " + call.field("key"))
                .toList();
    }
}
