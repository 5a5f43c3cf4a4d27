package io.meerkat.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The files in {@code monitoring/} by themselves. {@link ThreePisIT} runs them against the services. */
class MonitoringIT {
    private static Path folder;

    @BeforeAll
    static void tools() {
        Tools.require("the checks of alerts and scrape configurations", "promtool", "kustomize");
        folder = Prometheus.shippedFiles("monitoring", "simulated");
    }

    @Test
    void theAlertsPassTheirTests() {
        assertThat(Work.run(Tools.path("promtool"), "test", "rules", folder + "/alerts-test.yaml"))
                .contains("SUCCESS");
    }

    @ParameterizedTest
    @ValueSource(strings = {"up", "services", "k3s"})
    void aConfigurationIsValidAndLoadsTheAlerts(String name) {
        assertThat(Work.run(Tools.path("promtool"), "check", "config", folder + "/prometheus-" + name + ".yaml"))
                .contains("alerts.yaml", "rules found");
    }

    @ParameterizedTest
    @ValueSource(strings = {"three-pis", "one-pi"})
    void onK3sItLooksUpTheServiceThatNamesEveryPod(String overlay) {
        JsonNode service = Manifests.of(overlay).find("Service", "replicas").orElseThrow();
        JsonNode configuration =
                Work.yaml(Work.read(folder.resolve("prometheus-k3s.yaml"))).get(0);

        assertThat(Work.texts(configuration.requiredAt("/scrape_configs/0/dns_sd_configs/0/names")))
                .containsExactly("_%s._tcp.replicas.%s.svc.cluster.local"
                        .formatted(
                                service.requiredAt("/spec/ports/0/name").asString(),
                                service.requiredAt("/metadata/namespace").asString()));
    }
}
