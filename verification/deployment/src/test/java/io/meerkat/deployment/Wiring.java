package io.meerkat.deployment;

import static io.meerkat.deployment.Manifests.containerOf;
import static io.meerkat.deployment.Manifests.nameOf;
import static io.meerkat.deployment.Manifests.selects;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Finds where manifests do not fit each other or the images. An API server accepts every one of these faults. */
final class Wiring {
    private static final Map<String, String> PROBES = Map.of(
            "startupProbe", "/actuator/health/liveness",
            "livenessProbe", "/actuator/health/liveness",
            "readinessProbe", "/actuator/health/readiness");

    private final Manifests manifests;
    private final Map<String, String> image = Work.variables(
            Work.read(Work.PROJECT.resolve("docker/application.properties")).lines());
    private final List<String> faults = new ArrayList<>();

    private Wiring(Manifests manifests) {
        this.manifests = manifests;
    }

    static List<String> faultsOf(Manifests manifests) {
        var wiring = new Wiring(manifests);
        manifests.all("Service").forEach(wiring::checkService);
        manifests.all("Ingress").forEach(wiring::checkIngress);
        manifests.all("NetworkPolicy").forEach(wiring::checkPolicy);
        for (JsonNode set : manifests.all("StatefulSet")) {
            try {
                wiring.checkSet(set, nameOf(set), set.requiredAt("/spec/template"));
            } catch (NoSuchElementException e) {
                wiring.faults.add(nameOf(set) + ": " + e.getMessage());
            }
        }
        return wiring.faults;
    }

    private void expect(boolean holds, String place, String otherwise) {
        if (!holds) {
            faults.add(place + ": " + otherwise);
        }
    }

    private List<JsonNode> selected(JsonNode labels) {
        return manifests.all("StatefulSet").stream()
                .map(set -> set.requiredAt("/spec/template"))
                .filter(pod -> selects(labels, pod))
                .toList();
    }

    private static boolean hasPort(JsonNode owner, JsonNode name) {
        return owner.path("ports")
                .valueStream()
                .anyMatch(port -> port.path("name").equals(name));
    }

    private static String imageOf(JsonNode pod) {
        return containerOf(pod).required("image").asString();
    }

    private void checkService(JsonNode service) {
        String name = nameOf(service);
        List<JsonNode> pods = selected(service.requiredAt("/spec/selector"));
        expect(!pods.isEmpty(), name, "the Service selects no pod");
        for (JsonNode pod : pods) {
            expect(
                    !Manifests.SERVICES.contains(name) || imageOf(pod).matches(".*/(" + name + "|standalone):.*"),
                    name,
                    "the Service selects " + imageOf(pod));
            for (JsonNode port : service.requiredAt("/spec/ports")) {
                expect(hasPort(containerOf(pod), port.path("targetPort")), name, "the Service's target is no port");
            }
        }
    }

    private void checkIngress(JsonNode ingress) {
        for (JsonNode backend : ingress.findValues("service")) {
            expect(
                    manifests
                            .find("Service", backend.required("name").asString())
                            .filter(service -> hasPort(service.required("spec"), backend.at("/port/name")))
                            .isPresent(),
                    nameOf(ingress),
                    "the Ingress names no port of a Service: " + backend);
        }
    }

    private void checkPolicy(JsonNode policy) {
        List<JsonNode> pods = selected(policy.at("/spec/podSelector/matchLabels"));
        expect(!pods.isEmpty(), nameOf(policy), "the policy selects no pod");
        for (JsonNode port : policy.findValues("port")) {
            expect(pods.stream().allMatch(pod -> hasPort(containerOf(pod), port)), nameOf(policy), "it opens no port");
        }
    }

    /** Whether a policy lets the caller reach that port of the pod, or with no name every port. */
    private boolean admits(JsonNode pod, String port, Predicate<JsonNode> caller) {
        return manifests.all("NetworkPolicy").stream()
                .filter(policy -> selects(policy.at("/spec/podSelector/matchLabels"), pod))
                .flatMap(policy -> policy.at("/spec/ingress").valueStream())
                .filter(rule ->
                        !rule.has("ports") || rule.findValuesAsString("port").contains(port))
                .anyMatch(rule -> rule.path("from").valueStream().anyMatch(caller));
    }

    private static Predicate<JsonNode> neighbour(JsonNode pod) {
        return peer -> !peer.has("namespaceSelector") && selects(peer.at("/podSelector/matchLabels"), pod);
    }

    private void checkSet(JsonNode set, String name, JsonNode pod) {
        Map<String, String> environment = manifests.environment(pod, name + "-0");
        pod.findValues("configMap")
                .forEach(map -> manifests.data("ConfigMap", map.required("name").asString()));
        expect(
                manifests
                        .find("Service", set.requiredAt("/spec/serviceName").asString())
                        .filter(service ->
                                service.at("/spec/clusterIP").asString("").equals("None")
                                        && service.at("/spec/publishNotReadyAddresses")
                                                .asBoolean(false)
                                        && selects(service.requiredAt("/spec/selector"), pod))
                        .isPresent(),
                name,
                "no headless Service names its pods before they are ready");
        JsonNode container = containerOf(pod);
        expect(
                container.at("/resources/requests/memory").equals(container.at("/resources/limits/memory")),
                name,
                "it may use more memory than it asks for");
        expect(container.at("/securityContext/readOnlyRootFilesystem").asBoolean(false), name, "its root is writable");
        expect(mountAt(pod, "/tmp").isPresent(), name, "it has no /tmp");
        if (set.requiredAt("/spec/replicas").asInt() > 1) {
            checkReplicas(name, pod);
        }
        if (imageOf(pod).startsWith("rabbitmq:")) {
            expectClaim(set, "/var/lib/rabbitmq");
            checkBroker(set, pod, environment);
        } else {
            expectClaim(set, image.get("meerkat.data-dir"));
            checkMeerkat(name, pod, environment);
        }
    }

    private static Optional<String> mountAt(JsonNode pod, String path) {
        return containerOf(pod)
                .path("volumeMounts")
                .valueStream()
                .filter(mount -> mount.required("mountPath").asString().equals(path))
                .map(mount -> mount.required("name").asString())
                .findFirst();
    }

    private void expectClaim(JsonNode set, String path) {
        List<String> claims = set.at("/spec/volumeClaimTemplates")
                .valueStream()
                .map(Manifests::nameOf)
                .toList();
        expect(
                mountAt(set.requiredAt("/spec/template"), path)
                        .filter(claims::contains)
                        .isPresent(),
                nameOf(set),
                path + " does not outlive the pod");
    }

    private void checkReplicas(String name, JsonNode pod) {
        expect(
                pod.at("/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution")
                        .valueStream()
                        .anyMatch(term ->
                                selected(term.at("/labelSelector/matchLabels")).equals(List.of(pod))),
                name,
                "two replicas could share a Pi");
        expect(
                manifests.all("PodDisruptionBudget").stream()
                        .anyMatch(budget -> budget.at("/spec/maxUnavailable").asInt(0) == 1
                                && selected(budget.at("/spec/selector/matchLabels"))
                                        .equals(List.of(pod))),
                name,
                "no disruption budget keeps all but one running");
    }

    private void checkMeerkat(String name, JsonNode pod, Map<String, String> environment) {
        JsonNode container = containerOf(pod);
        String program = Manifests.SERVICES.contains(name) ? name : "standalone";
        expect(imageOf(pod).equals(Images.tagOf(program)), name, "docker/build-images does not make " + imageOf(pod));
        expect(
                container.at("/ports/0/containerPort").asString("").equals(image.get("server.port")),
                name,
                "the image listens on another port");
        PROBES.forEach((probe, path) -> expect(
                container.path(probe).at("/httpGet/path").asString("").equals(path)
                        && hasPort(container, container.path(probe).at("/httpGet/port")),
                name,
                "its " + probe + " does not ask " + path));
        expect(container.at("/lifecycle/preStop/sleep/seconds").asInt(0) > 0, name, "it stops without draining");
        expect((name + "-0").equals(environment.get("MEERKAT_NAME")), name, "it is not named after its pod");
        for (String token : List.of("ADMIN", "INGEST", "READ")) {
            expect(environment.containsKey("MEERKAT_SECURITY_" + token + "TOKEN"), name, "it lacks a token");
        }
        expect(
                admits(
                        pod,
                        "http",
                        peer -> Work.entries(peer.at("/namespaceSelector/matchLabels"))
                                        .equals(Map.of("kubernetes.io/metadata.name", "kube-system"))
                                && Work.entries(peer.at("/podSelector/matchLabels"))
                                        .equals(Map.of("app.kubernetes.io/name", "traefik"))),
                name,
                "no policy admits Traefik");
        expect(
                program.equals("standalone") || environment.containsKey("SPRING_RABBITMQ_ADDRESSES"),
                name,
                "it is given no broker");
    }

    private void checkBroker(JsonNode set, JsonNode pod, Map<String, String> environment) {
        String name = nameOf(set);
        List<String> hosts = IntStream.range(0, set.requiredAt("/spec/replicas").asInt())
                .mapToObj(ordinal -> "%s-%d.%s.%s.svc.cluster.local"
                        .formatted(
                                name,
                                ordinal,
                                set.requiredAt("/spec/serviceName").asString(),
                                set.requiredAt("/metadata/namespace").asString()))
                .toList();
        List<String> nodes = hosts.stream().map(host -> "rabbit@" + host).toList();
        List<String> peers = manifests
                .data("ConfigMap", pod.findValue("configMap").required("name").asString())
                .get("cluster.conf")
                .lines()
                .filter(line -> line.startsWith("cluster_formation.classic_config.nodes"))
                .map(line -> line.replaceFirst(".*= *", ""))
                .toList();
        expect(peers.equals(nodes), name, "its peers are not its pods");
        expect(
                nodes.get(0).equals(environment.get("RABBITMQ_NODENAME"))
                        && "true".equals(environment.get("RABBITMQ_USE_LONGNAME")),
                name,
                "its peers could not find it by its name");
        expect(admits(pod, "", neighbour(pod)), name, "no policy admits its peers");
        String port = containerOf(pod).requiredAt("/ports/0/containerPort").asString();
        for (String service : Manifests.SERVICES) {
            JsonNode client = manifests.template(service);
            Map<String, String> settings = manifests.environment(client, service);
            expect(
                    hosts.stream()
                            .map(host -> host + ":" + port)
                            .collect(joining(","))
                            .equals(settings.get("SPRING_RABBITMQ_ADDRESSES")),
                    service,
                    "it is not given every broker node");
            expect(
                    environment.get("RABBITMQ_DEFAULT_USER").equals(settings.get("SPRING_RABBITMQ_USERNAME"))
                            && environment
                                    .get("RABBITMQ_DEFAULT_PASS")
                                    .equals(settings.get("SPRING_RABBITMQ_PASSWORD")),
                    service,
                    "the broker would not let it log in");
            expect(admits(pod, "amqp", neighbour(client)), service, "no policy admits it to the broker");
        }
    }
}
