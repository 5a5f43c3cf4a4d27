package io.meerkat.producer;

import io.meerkat.model.definition.Kind;
import io.meerkat.producer.executions.Executions;
import io.meerkat.producer.ledger.Outbox;
import io.meerkat.support.MeerkatService;
import io.meerkat.support.definitions.DefinitionViews;
import io.meerkat.support.definitions.Definitions;
import io.meerkat.support.storage.Schema;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/** The paper's Producer: turns each FINAL into one composite event, runs its actions and reports their outcomes. */
@MeerkatService
public class ProducerService {
    @Bean
    static Schema producerSchema() {
        return new Schema("producer");
    }

    @Bean
    Definitions producerDefinitions(DefinitionViews views) {
        return views.open("producer", Kind.ACTION);
    }

    @Bean
    HealthIndicator producerHealthIndicator(Executions executions, Outbox outbox) {
        return () -> executions
                .failure()
                .or(outbox::failure)
                .map(reason -> Health.down().withDetail("reason", reason))
                .orElseGet(Health::up)
                .build();
    }
}
