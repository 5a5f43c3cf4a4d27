package io.meerkat.clustering.mqtt;

import io.meerkat.clustering.learners.Learners;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Followers;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class MqttConfiguration {
    @Bean
    Bridges clusteringBridges(Learners learners, Followers followers, Replica replica) {
        var bridges = new Bridges(learners.holder(), replica);
        followers.runAround(() -> {}, bridges::close);
        return bridges;
    }

    /** It does not affect readiness, since rules get their thresholds from the log. */
    @Bean
    HealthIndicator clusteringMqttHealthIndicator(Bridges bridges) {
        return () -> bridges.problem()
                .map(reason -> Health.down().withDetail("reason", reason))
                .orElseGet(Health::up)
                .build();
    }
}
