package io.meerkat.forwarder;

import io.meerkat.forwarder.sinks.Sinks;
import io.meerkat.model.definition.Kind;
import io.meerkat.support.MeerkatService;
import io.meerkat.support.definitions.DefinitionViews;
import io.meerkat.support.definitions.Definitions;
import io.meerkat.support.storage.Schema;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/** The papers' Forwarder and Complex Event Publisher: keeps composite history and delivers it to every sink. */
@MeerkatService
public class ForwarderService {
    @Bean
    static Schema forwarderSchema() {
        return new Schema("forwarder");
    }

    @Bean
    Definitions forwarderDefinitions(DefinitionViews views) {
        return views.open("forwarder", Kind.SINK);
    }

    /** A failing sink is named but is no fault of this service, which a restart would not help. */
    @Bean
    HealthIndicator forwarderHealthIndicator(Sinks sinks) {
        return () -> sinks.failure()
                .map(reason -> Health.down().withDetail("reason", reason))
                .orElseGet(Health::up)
                .withDetail("failingSinks", sinks.failing())
                .build();
    }
}
