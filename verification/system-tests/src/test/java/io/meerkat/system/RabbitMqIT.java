package io.meerkat.system;

import static io.meerkat.system.deployment.Site.each;
import static io.meerkat.system.deployment.Site.event;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.support.testing.Response;
import io.meerkat.system.deployment.FiveProcesses;
import io.meerkat.system.deployment.Service;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

class RabbitMqIT extends WholeSystem {
    RabbitMqIT() {
        super(new FiveProcesses());
    }

    @Nested
    @Order(3)
    class BrokerOutage {
        private final FiveProcesses services = (FiveProcesses) site.deployment();

        @Test
        void postsAreRefusedMeanwhileAndAfterwardsAReadingAlarmsWithNoRestart() {
            var road = new Road(site, "outage");
            site.createCall("/actions/cool");
            site.createCall("/sinks/boiler-log", "rules: [boiler-hot]");
            site.create("/rules/boiler-hot", "{type: boiler, when: celsius > 90, actions: [cool]}");
            site.post(event("boiler", "before", Map.of("celsius", 95)));
            site.settle();

            services.broker().stop();
            try {
                assertThatEveryServiceIsAliveButNotReady();
                Response refusal = site.offer(List.of(event("boiler", "meanwhile", Map.of("celsius", 96))));
                assertThat(refusal.expect(503).header("Retry-After")).containsOnlyDigits();
                assertThat(refusal.detail()).containsIgnoringCase("RabbitMQ");
                site.request("PUT", "/rules/boiler-cold", "{type: boiler, when: celsius < 5}")
                        .expect(503);
                assertThat(each("key", site.list("/alarms?rule=boiler-hot"))).containsExactly("before");
                assertThat(each("key", site.composites("boiler-hot"))).containsExactly("before");
            } finally {
                services.broker().restart();
            }
            services.awaitReady(Service.values());
            site.post(event("boiler", "after", Map.of("celsius", 97)));
            site.settle();

            assertThat(each("key", site.composites("boiler-hot"))).containsExactly("before", "after");
            assertThat(site.calls("/actions/cool"))
                    .map(call -> call.field("key"))
                    .containsExactly("before", "after");
            assertThat(site.calls("/sinks/boiler-log"))
                    .map(call -> call.field("key"))
                    .containsExactly("before", "after");
            site.get("/rules/boiler-cold").expect(404);
            road.learns("after");
        }

        private void assertThatEveryServiceIsAliveButNotReady() {
            for (Service service : Service.values()) {
                services.await()
                        .untilAsserted(() -> assertThat(services.get(service, "/actuator/health/readiness")
                                        .expect(503)
                                        .text())
                                .contains("outage"));
                services.get(service, "/actuator/health/liveness").expect(200);
            }
        }
    }
}
