package io.meerkat.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.meerkat.bus.testing.Program;
import io.meerkat.system.deployment.Site;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A real Prometheus on loopback, with the shipped configuration for five services but the pods' ports, and in haste. */
final class Prometheus implements AutoCloseable {
    private final int port = Work.freePort();
    private final Program program;

    Prometheus(Pis pis) {
        Path folder = shippedFiles("prometheus", pis.bearer("READ").replace("Bearer ", ""));
        Path configuration = folder.resolve("prometheus-services.yaml");
        String targets = pis.pods.stream()
                .map(pod -> "\"" + Work.LOOPBACK + ":" + pod.port + "\"")
                .collect(joining(", ", "targets: [", "]"));
        Work.write(configuration, Work.read(configuration).replace("15s", "3s").replaceFirst("targets: .*", targets));
        program = new Program(
                List.of(
                        Tools.path("prometheus"),
                        "--config.file=" + configuration,
                        // Debian's build would use the folder of the system's own Prometheus.
                        "--storage.tsdb.path=" + folder.resolve("data"),
                        "--web.listen-address=" + Work.LOOPBACK + ":" + port),
                Map.of(),
                folder,
                folder.resolve("prometheus.log"));
        program.awaitListening(port);
    }

    /** A copy of {@code monitoring/}, with this token in place of any that a real site has there. */
    static Path shippedFiles(String name, String token) {
        Path folder = Work.emptyFolder(name);
        Work.list(Work.PROJECT.resolve("monitoring")).stream()
                .filter(file -> file.toString().endsWith(".yaml"))
                .forEach(file -> Work.write(folder.resolve(file.getFileName()), Work.read(file)));
        Work.write(folder.resolve("read-token"), token + "\n");
        return folder;
    }

    JsonNode get(String route) {
        return Site.json(Http.send(port, "GET", "/api/v1/" + route, "")
                        .expect(200)
                        .text())
                .required("data");
    }

    List<Double> query(String expression) {
        return get("query?query=" + URLEncoder.encode(expression, UTF_8))
                .required("result")
                .valueStream()
                .map(series -> Double.valueOf(series.requiredAt("/value/1").asString()))
                .toList();
    }

    @Override
    public void close() {
        program.kill();
    }
}
