package io.meerkat.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Two simulated valves share a water main, so their action has a lock. Each may open once a day. */
final class SharedMain {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Trial trial;
    private final Site site;
    private final String name;
    private final Calls open;
    private final Calls shut;

    SharedMain(Trial trial) {
        this.trial = trial;
        this.site = trial.site;
        this.name = trial.name + "-valve";
        this.open = new Calls(site.target(), "/" + name + "/open");
        this.shut = new Calls(site.target(), "/" + name + "/shut");
        site.create(
                "/actions/" + name,
                "{steps: [{%s}, {wait: 1h}], finally: [{%s}], lock: %s, limit: {runs: 1, per: 1d}, endOnClear: true}"
                        .formatted(open.yaml(), shut.yaml(), name));
        site.create("/rules/" + name, "{type: %1$s, when: dry, actions: [%1$s]}".formatted(name));
    }

    /** Opens the first valve by hand at a producer that does not act, while a rule asks for the second. */
    void openFirst(Instance acting) {
        Instance other = trial.deployment.all(Service.PRODUCER).stream()
                .filter(one -> !one.equals(acting))
                .findFirst()
                .orElseThrow();
        other.send("POST", "/api/v1/actions/" + name + "/run?key=first", "", PATIENCE)
                .expect(202);
        trial.await().until(() -> executions(other).get(0).has("waitingUntil"));
        site.post(Site.event(name, "second", Map.of("dry", true)));
        trial.await().until(() -> executions(other).size() == 2);
    }

    void assertLockAndLimitHoldAt(Instance successor) {
        List<JsonNode> before = executions(successor);
        String first = before.get(0).required("id").asString();
        assertThat(before.get(1).required("reason").asString()).contains("lock", first);
        assertThat(open.count()).isEqualTo(1);

        successor
                .send("POST", "/api/v1/executions/" + first + "/cancel", "", PATIENCE)
                .expect(200);
        trial.await().until(() -> open.count() == 2);
        site.post(Site.event(name, "second", Map.of("dry", false)));
        site.post(Site.event(name, "first", Map.of("dry", true)));

        trial.await()
                .untilAsserted(() -> assertThat(Site.each("status", executions(successor)))
                        .containsExactly("cancelled", "cancelled", "refused"));
        trial.await()
                .until(() -> site.list("/alarms?rule=meerkat.action-refused&key=" + name)
                                .size()
                        == 1);
        assertThat(open.all()).hasSize(2);
        assertThat(shut.count()).isEqualTo(2);
        assertThat(shut.all().get(0).at())
                .as("when the first was shut")
                .isLessThan(open.all().get(1).at());
    }

    private List<JsonNode> executions(Instance producer) {
        return producer.list("/executions?action=" + name);
    }
}
