package io.meerkat.system.monitoring;

import static io.meerkat.system.deployment.Site.event;
import static io.meerkat.system.deployment.Site.json;
import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Site;
import io.meerkat.system.monitoring.MonitoringFiles.Query;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** A little of everything goes right and wrong, on one replica of each service, and the metrics must say so. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class Metrics {
    private static final Instant THEN = Instant.parse("2020-03-02T10:00:00Z");
    private static final int CROWD = 30;

    private final Site site;
    private final Deployment deployment;
    private final List<String> created = new ArrayList<>();
    private Scrape before;

    protected Metrics(Site site) {
        this.site = site;
        this.deployment = site.deployment();
    }

    @BeforeAll
    void happen() {
        long start = System.nanoTime();
        site.target().answers("/actions/metered-bad/", 400);
        site.target().answers("/sinks/metered/", 200, 422, 503);
        createCall("/actions/metered-good");
        createCall("/actions/metered-bad");
        createCall("/sinks/metered", "rules: [metered-warm]");
        create("/inputs/metered", "{type: metered-unseen, valid: {celsius: {max: 50}}}");
        create("/models/metered", "{type: metered-road, features: [speed]}");
        create("/rules/metered-warm", "{type: metered, when: celsius > 8, actions: [metered-good, metered-bad]}");
        create("/rules/metered-once", "{pattern: [{name: a, type: metered-knock}], per: [door], cooldown: 1h}");
        create("/rules/metered-pair", "{pattern: [{name: a, type: metered-step, times: 2}], maxKeys: 20}");
        // What earlier tests caused must be in the figures by then.
        before = deployment
                .await()
                .until(
                        this::scrape,
                        scrape -> scrape.values("meerkat_sample_age_seconds")
                                .allMatch(age -> age < (System.nanoTime() - start) / 1e9 - 0.5));

        Stream.of("a", "b", "c", "d").forEach(room -> site.post(event("metered", room, THEN, Map.of("celsius", 9))));
        site.post(event("metered", "a", THEN.minusSeconds(60), Map.of("celsius", 1)));
        site.post(event("metered", "unset", Instant.EPOCH, Map.of("celsius", 1)));
        for (Map<String, ?> data :
                List.of(Map.of("door", 1), Map.of("door", 1), Map.of("gate", 1), Map.of("gate", 2))) {
            site.post(event("metered-knock", "barn", data));
        }
        site.post(IntStream.range(0, CROWD)
                .mapToObj(i -> event("metered-step", "s" + i, Map.of()))
                .toList());
        site.request("POST", "/inputs/metered/events", "{\"celsius\": 99}").expect(202);
        site.request("POST", "/inputs/metered/events", "{\"celsius\": ").expect(400);
        site.request("POST", "/events", "{}").expect(400);
        site.request("POST", "/models/metered/history", road("sharp", 60, 1) + road("vague", 60, 4) + road("new", 3, 1))
                .expect(200);
    }

    private static String road(String source, int readings, int spread) {
        return IntStream.range(0, readings)
                .mapToObj(i -> "{\"type\": \"metered-road\", \"source\": \"%s\", \"time\": \"%s\", \"speed\": %d}\n"
                        .formatted(source, THEN.plus(Duration.ofMinutes(i)), 20 + i % 2 * 60 + i % 5 * spread))
                .collect(joining());
    }

    private void create(String path, String yaml) {
        site.create(path, yaml);
        created.add(path);
    }

    private void createCall(String path, String... moreYaml) {
        site.createCall(path, moreYaml);
        created.add(path);
    }

    private Scrape scrape() {
        return Scrape.of(deployment);
    }

    private Scrape scrapeWithFits() {
        return deployment
                .await()
                .until(
                        this::scrape,
                        scrape -> scrape.values("meerkat_model_silhouette_min{model=\"metered\"}")
                                        .count()
                                > 0);
    }

    @AfterAll
    void theSeriesOfADefinitionGoWithIt() {
        created.forEach(path -> site.request("DELETE", path, "").expect(204));

        deployment
                .await()
                .untilAsserted(() -> assertThat(scrape().samples())
                        .noneMatch(sample ->
                                sample.labels().values().stream().anyMatch(value -> value.startsWith("metered"))));
    }

    @Test
    void countersWereThereBeforeTheFirstFailureAndHaveGrownByWhatHappened() {
        double shed = status("metered-pair", "shedKeys");
        Map<String, Number> growth = Map.ofEntries(
                entry("meerkat_receiver_events_accepted_total", 11 + CROWD),
                entry("meerkat_receiver_events_wrong_clock_total", 1),
                entry("meerkat_receiver_values_invalid_total", 1),
                entry("meerkat_receiver_rejected_total{input=\"metered\"}", 1),
                entry("meerkat_receiver_rejected_total{input=\"(none)\"}", 1),
                entry("meerkat_receiver_posts_refused_total", 0),
                entry("meerkat_decider_events_total", 11 + CROWD),
                entry("meerkat_decider_late_events_total", 1),
                entry("meerkat_decider_keyless_events_total", 2),
                entry("meerkat_decider_suppressed_total", 1),
                entry("meerkat_decider_limited_total{kind=\"shedKeys\"}", shed),
                entry("meerkat_action_executions_total{action=\"metered-good\",status=\"succeeded\"}", 4),
                entry("meerkat_action_executions_total{action=\"metered-bad\",status=\"failed\"}", 4),
                entry("meerkat_action_executions_total{status=\"expired\"}", 0),
                entry("meerkat_clustering_threshold_updates_total", 2),
                entry("meerkat_follower_gaps_total", 0));

        assertThat(shed).isPositive();
        deployment.await().untilAsserted(() -> {
            Scrape now = scrape();
            growth.forEach((selector, expected) -> assertThat(now.sum(selector) - before.sum(selector))
                    .as(selector)
                    .isEqualTo(expected.doubleValue()));
            // Five matches, and Meerkat's own alarms: shedding, the failed action and, after a minute, the stuck sink.
            double finals = 7 + site.composites("meerkat.sink-stuck").size();
            for (String selector :
                    List.of("meerkat_decider_finals_total", "meerkat_producer_finals_total{result=\"kept\"}")) {
                assertThat(now.sum(selector) - before.sum(selector))
                        .as(selector)
                        .isEqualTo(finals);
            }
        });
    }

    @Test
    void theSitesStateIsShownAsTheApiGivesIt() {
        DoubleSummaryStatistics silhouettes = site.list("/models/metered/thresholds").stream()
                .filter(fit -> fit.hasNonNull("simplifiedSilhouette"))
                .mapToDouble(fit -> fit.required("simplifiedSilhouette").asDouble())
                .summaryStatistics();
        Map<String, Number> state = Map.ofEntries(
                entry("meerkat_decider_rules", site.list("/rules").size()),
                entry("meerkat_rule_fired_total{rule=\"metered-warm\"}", 4),
                entry("meerkat_rule_keys{rule=\"metered-warm\"}", status("metered-warm", "keys")),
                entry("meerkat_rule_active_alarms{rule=\"metered-warm\"}", 4),
                entry("meerkat_rule_active_alarms{rule=\"meerkat.shedding\"}", 1),
                entry("meerkat_rule_active_alarms", site.list("/alarms").size()),
                entry(
                        "meerkat_rule_open_runs{rule=\"metered-pair\"}",
                        site.list("/rules/metered-pair/runs").size()),
                entry("meerkat_producer_executions_unfinished", 0),
                entry("meerkat_sink_delivered_total{sink=\"metered\"}", 1),
                entry("meerkat_sink_dead_letters{sink=\"metered\"}", 1),
                entry("meerkat_sink_lag{sink=\"metered\"}", 2),
                entry("meerkat_model_fits{model=\"metered\",status=\"accepted\"}", 2),
                entry("meerkat_model_fits{model=\"metered\",status=\"too-few\"}", 1),
                entry("meerkat_model_silhouette_mean{model=\"metered\"}", silhouettes.getAverage()),
                entry("meerkat_model_silhouette_min{model=\"metered\"}", silhouettes.getMin()),
                entry("meerkat_service_ready", 5),
                entry("meerkat_lease_held{lease=\"producer\"}", 1),
                entry("meerkat_lease_held{lease=\"forwarder\"}", 1),
                entry("meerkat_lease_held{lease=\"clustering\"}", 1),
                entry("meerkat_bus_up", deployment.running().size()),
                entry("meerkat_clock_wrong", 0));

        assertThat(silhouettes.getMin()).isLessThan(silhouettes.getAverage());
        deployment.await().untilAsserted(() -> {
            Scrape now = scrape();
            state.forEach((selector, expected) ->
                    assertThat(now.sum(selector)).as(selector).isCloseTo(expected.doubleValue(), within(1e-9)));
            assertThat(now.sum("meerkat_sink_failed_attempts{sink=\"metered\"}"))
                    .isPositive();
            assertThat(now.sum("meerkat_problems")).isGreaterThanOrEqualTo(3);
            assertThat(now.sum("meerkat_disk_free_bytes")).isStrictlyBetween(0.0, now.sum("meerkat_disk_size_bytes"));
            assertThat(now.sum("meerkat_follower_delay_seconds")).isStrictlyBetween(0.0, 30.0);
        });
    }

    private double status(String rule, String property) {
        return json(site.get("/rules/" + rule + "/status").expect(200).text())
                .required(property)
                .asDouble();
    }

    @Test
    void theDocumentationListsExactlyWhatIsServed() {
        Scrape scrape = scrapeWithFits();

        assertThat(scrape.names().stream()
                        .filter(name -> name.startsWith("meerkat_"))
                        .collect(toMap(name -> name, scrape::labelsOf)))
                .containsExactlyInAnyOrderEntriesOf(MonitoringFiles.documentedMetrics().entrySet().stream()
                        .collect(toMap(Map.Entry::getKey, row -> row.getValue().labels())));
        assertThat(MonitoringFiles.metricsNamedInAnyPage()).isSubsetOf(scrape.names());
    }

    @Test
    void everyMeterHasADescription() {
        assertThat(scrape().help()).isNotEmpty().allMatch(line -> line.matches("# HELP \\w+ +\\S.*"));
    }

    @Test
    void theDashboardAndTheAlertsNameOnlyWhatIsServed() {
        Scrape scrape = scrapeWithFits();

        for (Query query : Stream.concat(MonitoringFiles.panels().stream(), MonitoringFiles.alerts().stream())
                .toList()) {
            Set<String> labels = new HashSet<>(Set.of("job", "instance"));
            query.metrics().forEach(name -> labels.addAll(scrape.labelsOf(name)));
            assertThat(labels).as(query.title()).containsAll(query.labels());
            for (String selector : query.selectors()) {
                assertThat(scrape.values(selector.replace("job=\"$job\"", "")).count())
                        .as("%s in %s", selector, query.title())
                        .isPositive();
            }
        }
    }
}
