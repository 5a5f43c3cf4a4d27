package io.meerkat.deployment;

import static io.meerkat.deployment.Manifests.nameOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.testing.Program;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real API server, controllers and scheduler on loopback, with pretend Pis that run nothing. All tests share one. */
final class ControlPlane {
    static final String[] TOOLS = {
        "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl", "kustomize"
    };

    /** What Meerkat's pods can have of a 4 GiB board, once k3s and its own pods have had their share. */
    static final long MEBIBYTES_A_PI = 2048;

    private static final int VOLUMES_A_PI = 5;
    private static ControlPlane shared;

    private final Path folder = Work.emptyFolder("control-plane");
    private final List<Program> programs = new CopyOnWriteArrayList<>();
    private final String token = UUID.randomUUID().toString();
    private final int port = Work.freePort();
    private final Path kubeconfig = folder.resolve("kubeconfig");
    private int serial;

    static synchronized ControlPlane get() {
        if (shared == null) {
            shared = new ControlPlane();
        }
        return shared;
    }

    private ControlPlane() {
        // An API server whose etcd has gone takes minutes to stop in good order.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> programs.forEach(Program::kill)));
        int etcd = Work.freePort();
        String store = "http://" + Work.LOOPBACK + ":" + etcd;
        start(
                        "etcd",
                        "--data-dir=etcd --listen-client-urls=%1$s --advertise-client-urls=%1$s --listen-peer-urls=http://%2$s:%3$d"
                                .formatted(store, Work.LOOPBACK, Work.freePort()))
                .awaitListening(etcd);
        Work.write(folder.resolve("tokens"), token + ",admin,1,system:masters\n");
        Work.write(folder.resolve("accounts.key"), signingKey());
        start("kube-apiserver", """
                --etcd-servers=%s --bind-address=%2$s --advertise-address=%2$s --secure-port=%3$d
                --endpoint-reconciler-type=none --cert-dir=certificates --token-auth-file=tokens
                --service-cluster-ip-range=10.43.0.0/16 --service-account-issuer=https://%2$s
                --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key
                --disable-admission-plugins=TaintNodesByCondition,StorageObjectInUseProtection --allow-privileged
                """.formatted(store, Work.LOOPBACK, port)).awaitListening(port);
        Work.write(kubeconfig, """
                {apiVersion: v1, kind: Config, current-context: test,
                 clusters: [{name: test, cluster: {server: "https://%s:%d", certificate-authority: certificates/apiserver.crt}}],
                 users: [{name: test, user: {token: "%s"}}],
                 contexts: [{name: test, context: {cluster: test, user: test, namespace: meerkat}}]}
                """.formatted(Work.LOOPBACK, port, token));
        Work.await("the API server is ready")
                .until(() -> attempt("get", "--raw", "/readyz").status() == 0);
        String client = "--kubeconfig=kubeconfig --secure-port=0 --leader-elect=false --kube-api-qps=500";
        start(
                "kube-controller-manager",
                client
                        + " --pvclaimbinder-sync-period=1s --controllers=statefulset,serviceaccount,persistentvolume-binder");
        start("kube-scheduler", "--kubeconfig=kubeconfig --secure-port=0 --leader-elect=false");
        create("""
                {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: kubernetes.io/no-provisioner,
                 metadata: {name: local-path, annotations: {storageclass.kubernetes.io/is-default-class: "true"}},
                 volumeBindingMode: WaitForFirstConsumer}
                ---
                {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: traefik},
                 spec: {controller: traefik.io/ingress-controller}}
                """);
        // A dry run needs the namespace, and its labels decide what is refused.
        kubectl("apply", "-f", Work.shipped() + "/k8s/base/namespace.yaml");
        Work.await("pods can be made")
                .until(() -> attempt("get", "serviceaccount", "default").status() == 0);
    }

    private Program start(String tool, String arguments) {
        List<String> command = Stream.concat(
                        Stream.of(Tools.path(tool)), Stream.of(arguments.strip().split("\\s+")))
                .toList();
        var program = new Program(command, Map.of(), folder, folder.resolve(tool + ".log"));
        programs.add(program);
        return program;
    }

    private static String signingKey() {
        try {
            byte[] key = KeyPairGenerator.getInstance("RSA")
                    .generateKeyPair()
                    .getPrivate()
                    .getEncoded();
            String kind = "PRIVATE KEY-----\n";
            return "-----BEGIN " + kind + Base64.getMimeEncoder().encodeToString(key) + "\n-----END " + kind;
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    Path kubeconfig() {
        return kubeconfig;
    }

    /** What Kubernetes tells every pod, and Spring acts on. */
    Map<String, String> variables() {
        return Map.of("KUBERNETES_SERVICE_HOST", Work.LOOPBACK, "KUBERNETES_SERVICE_PORT", "" + port);
    }

    private List<String> command(String... arguments) {
        return Stream.concat(
                        Stream.of(
                                Tools.path("kubectl"),
                                "--kubeconfig=" + kubeconfig,
                                "--cache-dir=" + folder + "/cache"),
                        Stream.of(arguments))
                .toList();
    }

    private Work.Result attempt(String... arguments) {
        return Work.attempt(Map.of(), command(arguments));
    }

    String kubectl(String... arguments) {
        return Work.run(Map.of(), command(arguments));
    }

    private String file(String yaml) {
        return Work.write(folder.resolve("request.yaml"), "---\n" + yaml).toString();
    }

    void create(String yaml) {
        kubectl("apply", "--validate=false", "-f", file(yaml));
    }

    Work.Result dryRun(String yaml) {
        return attempt("apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", file(yaml));
    }

    /** Applies an overlay, as an operator does, to new Pis with these labels. Gives the pods once all have a Pi. */
    List<JsonNode> install(String overlay, String... pis) {
        return install(Work.shipped(), overlay, pis);
    }

    /** The same, from the {@code k8s} in another folder. */
    List<JsonNode> install(Path release, String overlay, String... pis) {
        kubectl(
                "delete",
                "--all",
                "--wait=false",
                "statefulsets,services,endpointslices,ingresses,pdb,networkpolicies");
        kubectl("delete", "--all", "--force", "--wait=false", "pods,pvc,pv,nodes");
        Stream.of(pis).forEach(this::addPi);
        kubectl("apply", "--validate=strict", "--warnings-as-errors", "-k", release + "/k8s/" + overlay);
        return awaitPlaced(overlay);
    }

    List<JsonNode> awaitPlaced(String overlay) {
        int wanted = Manifests.of(overlay).all("StatefulSet").stream()
                .mapToInt(set -> set.requiredAt("/spec/replicas").asInt())
                .sum();
        Work.await("every pod has a Pi")
                .untilAsserted(() -> assertThat(pods())
                        .hasSize(wanted)
                        .allSatisfy(pod -> assertThat(nodeOf(pod))
                                .as("%s: %s", nameOf(pod), pod.path("status"))
                                .isNotEmpty()));
        return pods();
    }

    /** Its name is {@code pi-LABEL}, and its volumes are empty. */
    void addPi(String label) {
        var yaml = new StringBuilder("""
                {apiVersion: v1, kind: Node,
                 metadata: {name: pi-%1$s, labels: {kubernetes.io/hostname: pi-%1$s, kubernetes.io/arch: arm64, meerkat/pi: %1$s}},
                 status: {capacity: {cpu: "3", memory: %2$dMi, pods: "110"}, conditions: [{type: Ready, status: "True"}]}}
                """.formatted(label, MEBIBYTES_A_PI));
        for (int i = 0; i < VOLUMES_A_PI; i++) {
            yaml.append("""
                    ---
                    {apiVersion: v1, kind: PersistentVolume, metadata: {name: volume-%d},
                     spec: {storageClassName: local-path, capacity: {storage: 8Gi}, accessModes: [ReadWriteOnce],
                      local: {path: /data}, nodeAffinity: {required: {nodeSelectorTerms:
                       [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [pi-%s]}]}]}}}}
                    """.formatted(serial++, label));
        }
        kubectl("create", "--validate=false", "-f", file(yaml.toString()));
    }

    List<JsonNode> pods() {
        return JsonMapper.shared()
                .readTree(kubectl("get", "pods", "-o", "json"))
                .required("items")
                .valueStream()
                .toList();
    }

    /** Empty until it has one. */
    static String nodeOf(JsonNode pod) {
        return pod.at("/spec/nodeName").asString("");
    }
}
