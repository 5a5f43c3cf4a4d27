package io.meerkat.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.testing.PrivateBroker;
import io.meerkat.bus.testing.Program;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The unit's command and environment, on the JDK of the build and without systemd. Part of the full check. */
@Tag(PrivateBroker.CLUSTER_TAG)
class SystemdUnitIT {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itsCommandServesWithTokensWithinItsMemoryLimit(boolean withLauncher) {
        Path folder = Work.emptyFolder(withLauncher ? "systemd" : "systemd-jar");
        Map<String, String> unit = Work.variables(Work.read(Work.PROJECT.resolve("systemd/meerkat.service"))
                .replace("\\\n", "")
                .lines()
                .filter(line -> line.contains("=")));
        Work.run(Work.PROJECT + "/scripts/make-secrets", folder.toString());
        Map<String, String> environment = Work.variables(Stream.concat(
                Stream.of(unit.get("Environment").split(" ")),
                Work.read(Path.of(unit.get("EnvironmentFile").replace("/etc/meerkat", folder.toString())))
                        .lines()));
        int port = Work.freePort();
        environment.putAll(Map.of("SERVER_ADDRESS", Work.LOOPBACK, "SERVER_PORT", Integer.toString(port)));
        environment.put("PATH", System.getProperty("java.home") + "/bin:" + System.getenv("PATH"));
        Path home = Work.folder(folder.resolve("opt"));
        Work.run("cp", Work.PROJECT + "/standalone/target/meerkat.jar", home.toString());
        if (withLauncher) {
            Work.run("cp", Work.PROJECT + "/meerkat", home.toString());
        }
        List<String> command = List.of(unit.get("ExecStart")
                .replace("'", "")
                .replace("$$", "$")
                .replace("/opt/meerkat", home.toString())
                .replace("/var/lib/" + unit.get("StateDirectory"), folder + "/data")
                .split(" ", 3));
        assertThat(command.get(2)).contains(folder + "/data");
        String[] admin = {"Authorization", "Bearer " + environment.get("MEERKAT_SECURITY_ADMINTOKEN")};

        var meerkat = new Program(command, environment, folder, folder.resolve("meerkat.log")).awaitListening(port);
        try {
            Work.await("it is ready")
                    .untilAsserted(
                            () -> Http.get(port, "/actuator/health/readiness").expect(200));
            Http.send(port, "PUT", "/api/v1/rules/freezer-warm", "{type: temperature, when: celsius > 8}", admin)
                    .expect(201);
            Http.send(
                            port,
                            "POST",
                            "/api/v1/events",
                            "{\"type\": \"temperature\", \"source\": \"f\", \"celsius\": 9.1}",
                            admin)
                    .expect(202);

            Work.await("an alarm")
                    .untilAsserted(() -> assertThat(
                                    Http.get(port, "/api/v1/alarms", admin).items())
                            .hasSize(1));
            Http.get(port, "/api/v1/alarms").expect(401);
            assertThat(Work.read(meerkat.proc().resolve("cmdline")))
                    .contains("-Xmx640m", withLauncher ? "/unpacked/" : home + "/meerkat.jar");
            assertThat(meerkat.peakMebibytes())
                    .isLessThan(Long.parseLong(unit.get("MemoryMax").replace("M", "")));
        } finally {
            meerkat.kill();
            // The launcher holds this lock while it works in the background.
            Work.attempt(Map.of(), List.of("sh", "-c", "flock \"$0\"/unpacked/*/lib true", home.toString()));
        }
    }
}
