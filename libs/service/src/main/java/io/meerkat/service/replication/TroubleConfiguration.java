package io.meerkat.service.replication;

import io.meerkat.replication.trouble.TroubleReporter;
import java.util.List;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Gives the process its one reporter. Its troubles affect neither readiness nor liveness, as a restart mends none. */
@Configuration(proxyBeanMethods = false)
@Import(TroubleReporter.class)
public class TroubleConfiguration {
    @Bean
    HealthIndicator troublesHealthIndicator(TroubleReporter troubles) {
        return () -> {
            List<String> problems = troubles.problems();
            return (problems.isEmpty() ? Health.up() : Health.down().withDetail("problems", problems)).build();
        };
    }
}
