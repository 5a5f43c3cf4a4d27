package io.meerkat.service.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.config.MeterFilter;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Adds the meters of every process to Spring Boot's, and tidies those. */
@Configuration(proxyBeanMethods = false)
@Import(ReplicaMeters.class)
public class MetricsConfiguration {
    @Bean
    static MeterFilter thereAreNoSessions() {
        return MeterFilter.denyNameStartsWith("tomcat.sessions");
    }

    @Bean
    static MeterFilter requestsAreDescribed() {
        return new MeterFilter() {
            @Override
            public Meter.Id map(Meter.Id id) {
                return id.getName().equals("http.server.requests")
                        ? new Meter.Id(
                                id.getName(),
                                Tags.of(id.getTags()),
                                id.getBaseUnit(),
                                "HTTP requests, by route and answer",
                                id.getType())
                        : id;
            }
        };
    }
}
