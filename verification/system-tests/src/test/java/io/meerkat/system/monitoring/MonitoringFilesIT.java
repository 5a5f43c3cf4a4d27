package io.meerkat.system.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.system.monitoring.MonitoringFiles.Metric;
import io.meerkat.system.monitoring.MonitoringFiles.Query;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MonitoringFilesIT {
    @Test
    void noQueryAddsUpWhatEveryReplicaReports() {
        Map<String, Metric> metrics = MonitoringFiles.documentedMetrics();
        List<Query> ofSharedFigures = Stream.concat(
                        MonitoringFiles.panels().stream(), MonitoringFiles.alerts().stream())
                .filter(query -> query.metrics().stream()
                        .anyMatch(name -> metrics.containsKey(name)
                                && metrics.get(name).replicas().equals("max")))
                .toList();

        assertThat(ofSharedFigures)
                .isNotEmpty()
                .allSatisfy(query -> assertThat(query.expression())
                        .containsPattern("\\bmax\\b")
                        .doesNotContainPattern("\\b(sum|count)\\b(?! by \\(instance\\b)"));
    }

    @Test
    void everyQueryOfTheDashboardKeepsToTheChosenSite() {
        assertThat(MonitoringFiles.panels().stream().flatMap(query -> query.selectors().stream()))
                .isNotEmpty()
                .allMatch(selector -> selector.contains("{job=\"$job\""));
    }

    @Test
    void everyAlertIsTestedAndDocumented() {
        assertThat(MonitoringFiles.alerts())
                .extracting(Query::title)
                .containsExactlyInAnyOrderElementsOf(MonitoringFiles.alertsNamedIn("monitoring/alerts-test.yaml"))
                .containsExactlyInAnyOrderElementsOf(MonitoringFiles.alertsNamedIn("docs/monitoring.md"));
    }
}
