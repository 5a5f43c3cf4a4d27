package io.meerkat.deployment;

import static io.meerkat.deployment.ControlPlane.nodeOf;
import static io.meerkat.deployment.Manifests.nameOf;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The overlays on a real API server and scheduler. */
class SchedulingIT {
    private static ControlPlane cluster;

    @BeforeAll
    static void start() {
        Tools.require("applying and scheduling the manifests", ControlPlane.TOOLS);
        cluster = ControlPlane.get();
    }

    private static Map<String, Long> replicas(List<JsonNode> pods, String without) {
        return pods.stream()
                .filter(pod -> !nodeOf(pod).equals(without))
                .collect(groupingBy(pod -> nameOf(pod).replaceFirst("-\\d+$", ""), counting()));
    }

    private static void assertAnyPiCanGo(List<JsonNode> pods, Map<String, Long> least) {
        for (String pi : List.of("pi-a", "pi-b", "pi-c")) {
            Map<String, Long> left = replicas(pods, pi);
            assertThat(left).as("without " + pi).containsOnlyKeys(least.keySet());
            least.forEach((name, count) ->
                    assertThat(left.get(name)).as("%s without %s", name, pi).isGreaterThanOrEqualTo(count));
        }
    }

    private static Map<String, Long> everyService() {
        return new HashMap<>(Map.of("receiver", 1L, "decider", 2L, "producer", 1L, "forwarder", 1L, "clustering", 1L));
    }

    @Test
    void threePisKeepEveryServiceAndABrokerMajorityWithoutAnyOneAndTakeAReplacement() {
        List<JsonNode> pods = cluster.install("three-pis", "a", "b", "c");
        Map<String, Long> least = everyService();
        least.put("rabbitmq", 2L);
        assertAnyPiCanGo(pods, least);

        // The steps under "Replace a dead Pi" in docs/deploy.md. Kubernetes would delete the pods of a deleted node.
        List<String> lost = pods.stream()
                .filter(pod -> nodeOf(pod).equals("pi-a"))
                .map(Manifests::nameOf)
                .toList();
        cluster.kubectl("delete", "node", "pi-a");
        for (String pod : lost) {
            cluster.kubectl("delete", "pvc", "data-" + pod);
        }
        cluster.kubectl("delete", "pods", "--force", "--field-selector=spec.nodeName=pi-a");
        Work.await("no other Pi takes its pods")
                .untilAsserted(() -> assertThat(cluster.pods())
                        .filteredOn(pod -> pod.findValuesAsString("reason").contains("Unschedulable"))
                        .map(Manifests::nameOf)
                        .isEqualTo(lost));
        cluster.addPi("a");

        assertAnyPiCanGo(cluster.awaitPlaced("three-pis"), least);
    }

    @Test
    void withTheBrokerElsewhereThreePisKeepEveryServiceWithoutAnyOne() {
        assertAnyPiCanGo(cluster.install("three-pis-broker-elsewhere", "a", "b", "c"), everyService());
    }

    @Test
    void standaloneFitsOnOnePiWhateverItsLabel() {
        assertThat(cluster.install("one-pi", "alone")).map(Manifests::nameOf).containsExactly("standalone-0");
    }

    @Test
    void eachShardGetsAMachineOfItsOwn() {
        List<JsonNode> pods = cluster.install("shards", "a", "b");

        assertThat(pods).map(Manifests::nameOf).containsExactly("overview-0", "shard-0", "shard-1");
        assertThat(pods.subList(1, 3)).map(ControlPlane::nodeOf).doesNotHaveDuplicates();
    }

    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', textBlock = """
            minReadySeconds:                | minReadySecond:                | unknown field
            allowPrivilegeEscalation: false | allowPrivilegeEscalation: true | would violate PodSecurity
            """)
    void theApiServerIsStrict(String right, String wrong, String refusal) {
        Work.Result result = cluster.dryRun(Manifests.of("one-pi").text().replace(right, wrong));

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains(refusal);
    }
}
