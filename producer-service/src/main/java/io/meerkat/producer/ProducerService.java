package io.meerkat.producer;

import io.meerkat.bus.Bus;
import io.meerkat.model.definition.Kind;
import io.meerkat.producer.acting.ExecutionSettings;
import io.meerkat.producer.acting.Producer;
import io.meerkat.producer.backlog.Journal;
import io.meerkat.producer.history.History;
import io.meerkat.support.MeerkatService;
import io.meerkat.support.cluster.Replica;
import io.meerkat.support.cluster.SiteClock;
import io.meerkat.support.definitions.DefinitionViews;
import io.meerkat.support.definitions.Definitions;
import io.meerkat.support.messaging.AfterFollowers;
import io.meerkat.support.messaging.Followers;
import io.meerkat.support.metrics.Gauges;
import io.meerkat.support.metrics.Sampler;
import io.meerkat.support.outlets.Outlets;
import io.meerkat.support.recovery.RebuildReport;
import io.meerkat.support.settings.Settings;
import io.meerkat.support.storage.Schema;
import io.meerkat.support.trouble.TroubleReporter;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.SmartLifecycle;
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
    Outlets producerOutlets(Settings settings) {
        return new Outlets(settings);
    }

    @Bean
    Producer producer(
            Replica replica,
            Bus bus,
            SiteClock clock,
            Followers followers,
            @Qualifier("producerDefinitions") Definitions definitions,
            @Qualifier("producerOutlets") Outlets outlets,
            TroubleReporter troubles,
            RebuildReport rebuild,
            History history,
            Settings shared,
            ExecutionSettings settings,
            MeterRegistry meters) {
        var storage = new Producer.Storage(shared.dataDir().resolve("producer"), Journal.Disk.REAL, history);
        var producer =
                new Producer(replica, bus, clock, followers, definitions, outlets, troubles, storage, settings, meters);
        rebuild.mayLose(producer.follower(), "older finished executions");
        var unfinished = new Gauges(
                meters, "meerkat.producer.executions.unfinished", "Executions that are pending, running or retrying");
        Sampler.start("executions", followers, meters, () -> {
            unfinished.set((double) producer.unfinished());
            return true;
        });
        return producer;
    }

    @Bean
    SmartLifecycle producerLifecycle(Producer producer) {
        return new AfterFollowers(producer::start, producer::stop);
    }

    @Bean
    HealthIndicator producerHealthIndicator(Producer producer) {
        return () -> producer.failure()
                .map(reason -> Health.down().withDetail("reason", reason))
                .orElseGet(Health::up)
                .build();
    }
}
