package io.meerkat.service.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.embedded.EmbeddedBus;
import io.meerkat.host.Host;
import io.meerkat.host.testing.Waiting;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.following.Followers;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class MetersTest {
    private final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    private List<String> series() {
        return meters.scrape().lines().filter(line -> !line.startsWith("#")).toList();
    }

    @Test
    void aCounterBeginsAtZeroKeepsItsCountAndGoesWithItsDefinition() {
        var calls = new NamedCounters(meters, "calls", "Calls", "action");
        calls.follow(new Names(List.of("page", "pump")));
        calls.add("pump", 2);
        calls.add("undefined", 1);
        calls.follow(new Names(List.of("pump", "siren")));

        assertThat(series())
                .containsExactlyInAnyOrder(
                        "calls_total{action=\"(other)\"} 1.0",
                        "calls_total{action=\"pump\"} 2.0",
                        "calls_total{action=\"siren\"} 0.0");
    }

    @Test
    void pastTheFirstHundredNamesAGaugeGivesOneSum() {
        List<String> rules =
                IntStream.range(0, 10_000).mapToObj(i -> "r" + (19_999 - i)).toList();
        var names = new Names(rules);
        var runs = new Gauges(meters, "runs", "Runs");

        runs.set(rules, rule -> Tags.of("rule", names.label(rule)), rule -> 1);
        assertThat(series())
                .hasSize(101)
                .contains("runs{rule=\"r10000\"} 1.0", "runs{rule=\"r10099\"} 1.0", "runs{rule=\"(other)\"} 9900.0");

        runs.set(List.of("r10000"), rule -> Tags.of("rule", rule), rule -> 7);
        assertThat(series()).containsExactly("runs{rule=\"r10000\"} 7.0");
    }

    @Test
    @Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void whileALookHangsAScrapeGivesTheLastFiguresAndTheirAge(@TempDir Path folder) {
        var runs = new Gauges(meters, "runs", "Runs");
        var begun = new CompletableFuture<Boolean>();
        var engine = new CompletableFuture<Boolean>();
        runs.set(3);
        try (var bus = EmbeddedBus.open(folder)) {
            var followers = new Followers(new Replica(Host.SYSTEM, bus, "alone", List.of(), true), bus, null, meters);
            Sampler.start("rules", followers, meters, () -> {
                begun.complete(true);
                return engine.join();
            });
            followers.start();
            try {
                begun.join();
                double age = meters.get("meerkat.sample.age").gauge().value();

                assertThat(series()).contains("runs 3.0");
                await().atMost(Waiting.PATIENCE)
                        .until(() -> meters.get("meerkat.sample.age").gauge().value() > age);
            } finally {
                engine.complete(true);
                followers.stop();
            }
        }
    }
}
