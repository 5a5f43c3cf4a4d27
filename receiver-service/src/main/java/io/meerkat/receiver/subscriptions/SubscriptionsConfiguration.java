package io.meerkat.receiver.subscriptions;

import io.meerkat.bus.Bus;
import io.meerkat.model.definition.Kind;
import io.meerkat.receiver.clock.Clock;
import io.meerkat.receiver.rejections.RejectingInputs;
import io.meerkat.receiver.rejections.Rejections;
import io.meerkat.support.cluster.Replica;
import io.meerkat.support.definitions.Definitions;
import io.meerkat.support.http.Fetcher;
import io.meerkat.support.messaging.Followers;
import io.meerkat.support.metrics.Gauges;
import io.meerkat.support.metrics.Sampler;
import io.meerkat.support.outbound.Network;
import io.meerkat.support.settings.Settings;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class SubscriptionsConfiguration {
    @Bean
    Subscriptions receiverSubscriptions(
            @Qualifier("receiverDefinitions") Definitions definitions,
            Clock clock,
            Rejections rejections,
            RejectingInputs rejecting,
            Replica replica,
            Bus bus,
            Settings settings) {
        var fetcher =
                new Fetcher(Network.SYSTEM, settings.limits().requestSize().toBytes());
        var context = new Subscription.Context(
                new Feeds(settings.site(), Network.SYSTEM, fetcher, replica.host()),
                name -> definitions.find(Kind.INPUT, name),
                name -> definitions.find(Kind.INPUT, name).isPresent()
                        ? definitions.versions(Kind.INPUT, name)
                        : List.of(),
                clock::submit,
                settings.limits().forReaders(),
                rejections,
                rejecting,
                rejections.invalidValues());
        return new Subscriptions(context, definitions, clock, replica, bus);
    }

    @Bean
    StatusBoard receiverStatusBoard(
            Subscriptions subscriptions, Replica replica, Followers followers, MeterRegistry meters) {
        var board = new StatusBoard(subscriptions, replica);
        var down = new Gauges(meters, "meerkat.receiver.subscriptions.down", "Inputs whose subscription has failed");
        Sampler.start("subscriptions", followers, meters, () -> {
            down.set((double) down(board.troubled()));
            return true;
        });
        return board;
    }

    /** It does not affect readiness, since a receiver still takes what is posted to it. */
    @Bean
    HealthIndicator subscriptionsHealthIndicator(StatusBoard board) {
        return () -> {
            List<Status> troubled = board.troubled();
            Health.Builder health = down(troubled) > 0 ? Health.down() : Health.up();
            troubled.forEach(status -> health.withDetail(status.input(), String.valueOf(status.problem())));
            return health.build();
        };
    }

    private static long down(List<Status> statuses) {
        return statuses.stream()
                .filter(status -> status.state() == Status.State.DOWN)
                .count();
    }
}
