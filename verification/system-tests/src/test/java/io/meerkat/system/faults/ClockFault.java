package io.meerkat.system.faults;

import static io.meerkat.system.deployment.Service.CLUSTERING;
import static io.meerkat.system.deployment.Site.each;
import static io.meerkat.system.deployment.Site.event;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import io.meerkat.system.deployment.FakeClock;
import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Site;
import java.util.List;
import java.util.Map;

/** A site's only machine, which has no battery for its clock. */
final class ClockFault {
    private ClockFault() {}

    /** What is open before the reboot, or begins in 1970, would all be over 50 years old after the jump. */
    static void bootIn1970(Trial trial) {
        assumeThat(FakeClock.isAvailable() || "true".equals(System.getenv("CI")))
                .as("libfaketime is there")
                .isTrue();
        trial.replicas().scale(CLUSTERING, 0);
        trial.needs(1, 1, 1, 1);
        Site site = trial.site;
        site.create("/rules/meter-silent", "{type: meter, silentFor: 1h}");
        site.create("/rules/meter-high", "{type: meter, when: watts > 100, for: 1h}");
        site.create("/rules/meter-pair", "{pattern: [{name: it, type: meter, times: 2}], within: 1h}");
        site.create("/rules/gate-open", "{type: gate, when: open == true, for: 1s}");
        site.create(
                "/actions/slow-valve",
                "http: {url: '%s', timeout: 10m}".formatted(site.target().url("/slow-valve")));
        site.create("/rules/valve", "{pattern: [{name: it, type: valve}], actions: [slow-valve]}");
        reads(site, "before");
        site.settle();

        List<Instance> machine = trial.deployment.running();
        var clock = new FakeClock(trial.replicas());
        Instance.kill(machine);
        trial.replicas().start(machine, clock.environment());
        assertThatHealthSays(trial, "has not been set: it shows 1970");
        reads(site, "unset");
        site.settle();
        trial.load();

        Runnable answerValve = site.target().holds("/slow-valve");
        site.post(event("valve", "north", Map.of()));
        site.await(1, () -> site.target().received("/slow-valve"));
        trial.startTiming();
        clock.jumpToToday();
        assertThatHealthSays(trial, "the clock was set forward");
        trial.awaitFlow();
        answerValve.run();
        reads(site, "before");
        reads(site, "unset");
        site.post(event("gate", "north", Map.of("open", true)));
        site.await(1, () -> site.composites("gate-open"));

        trial.finish();
        assertThat(site.target().received("/slow-valve"))
                .as("calls, of which one was open during the jump")
                .hasSize(1);
        assertThat(site.composites("meter-silent")).isEmpty();
        assertThat(site.composites("meter-high")).isEmpty();
        assertThat(each("key", site.composites("meter-pair"))).containsExactly("before", "unset");
        assertThat(site.list("/executions?status=expired")).isEmpty();
        assertThat(site.list("/executions?rule=" + trial.name))
                .as("executions are kept for days")
                .hasSameSizeAs(site.composites(trial.name));
    }

    private static void reads(Site site, String meter) {
        site.post(event("meter", meter, Map.of("watts", 200)));
    }

    private static void assertThatHealthSays(Trial trial, String words) {
        for (Instance instance : trial.deployment.running()) {
            trial.await()
                    .untilAsserted(() ->
                            assertThat(instance.get("/actuator/health").text()).contains(words));
        }
    }
}
