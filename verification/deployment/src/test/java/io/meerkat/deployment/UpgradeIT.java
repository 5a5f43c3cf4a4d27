package io.meerkat.deployment;

import static io.meerkat.deployment.Manifests.nameOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The previous release's overlays become today's, on a real API server and controllers. The test plays the kubelets. */
@Tag("long")
class UpgradeIT {
    /** Dated long ago, so that no pod waits out its {@code minReadySeconds}. */
    private static final String READY = """
            {"status": {"phase": "Running",
             "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}]}}""";

    private static ControlPlane cluster;
    private static Path previous;

    private final List<String> stopped = new ArrayList<>();

    @BeforeAll
    static void start() {
        Tools.require("upgrading the manifests", ControlPlane.TOOLS);
        Work.Result checkout = Work.attempt(Map.of(), List.of(Work.PROJECT + "/scripts/provide-previous-release"));
        assumeTrue(checkout.status() == 0, checkout.err());
        previous = Work.emptyFolder("previous");
        Work.run("cp", "-R", checkout.out().strip() + "/k8s", previous.toString());
        Work.run("cp", "-R", Work.shipped() + "/k8s/secrets", previous + "/k8s");
        cluster = ControlPlane.get();
    }

    @ParameterizedTest
    @ValueSource(strings = {"three-pis", "three-pis-broker-elsewhere"})
    void theChangelogsCommandsKeepTheOrderAndTheVolumes(String overlay) {
        cluster.install(previous, overlay, "a", "b", "c");
        String commands = Work.read(Work.PROJECT.resolve("CHANGELOG.md"))
                .split("```sh\n", 2)[1]
                .split("```", 2)[0];

        upgrade(commands.replace("k8s/three-pis", "k8s/" + overlay));

        assertThat(String.join(" ", stopped))
                .matches("forwarder-1 forwarder-0 producer-1 producer-0( decider-[012]){3,}"
                        + " clustering-1 clustering-0 receiver-1 receiver-0");
    }

    @Test
    void onePiKeepsItsVolume() {
        cluster.install(previous, "one-pi", "alone");

        upgrade("kubectl apply -k k8s/one-pi && kubectl -n meerkat rollout status statefulset/standalone");

        assertThat(stopped).containsExactly("standalone-0");
    }

    private void upgrade(String commands) {
        playKubelets();
        String volumes = volumes();
        String script = "cd '%s'; kubectl() { command '%s' --kubeconfig='%s' --cache-dir=cache \"$@\"; }\n%s"
                .formatted(Work.shipped(), Tools.path("kubectl"), cluster.kubeconfig(), commands);

        var operator = CompletableFuture.supplyAsync(() -> Work.run("sh", "-ec", script));
        Work.await("the commands end").until(() -> {
            playKubelets();
            return operator.isDone();
        });
        operator.join();

        assertThat(volumes()).isEqualTo(volumes);
        assertThat(cluster.pods())
                .map(pod -> pod.requiredAt("/spec/containers/0/image").asString())
                .filteredOn(image -> image.contains("meerkat"))
                .allMatch(image -> image.endsWith(":" + System.getProperty("meerkat.version")));
    }

    private void playKubelets() {
        List<JsonNode> pods = cluster.pods();
        assertThat(pods.stream()
                        .filter(UpgradeIT::isStopping)
                        .map(pod -> nameOf(pod).replaceFirst("decider-.", "decider"))
                        .distinct())
                .hasSizeLessThan(2);
        for (JsonNode pod : pods) {
            if (isStopping(pod)) {
                stopped.add(nameOf(pod));
                cluster.kubectl("delete", "pod", nameOf(pod), "--force", "--wait=false");
            } else if (!ControlPlane.nodeOf(pod).isEmpty()
                    && !pod.at("/status/phase").asString().equals("Running")) {
                cluster.kubectl("patch", "pod", nameOf(pod), "--subresource=status", "-p", READY);
            }
        }
    }

    private static boolean isStopping(JsonNode pod) {
        return pod.path("metadata").has("deletionTimestamp");
    }

    /** Each claim with its volume, and each pod with its claim. */
    private static String volumes() {
        return cluster.kubectl(
                "get",
                "pvc,pods",
                "-o=custom-columns=NAME:.metadata.name,VOLUME:.spec.volumeName,CLAIM:.spec.volumes[*].persistentVolumeClaim.claimName");
    }
}
