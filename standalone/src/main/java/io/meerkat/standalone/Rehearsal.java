package io.meerkat.standalone;

import io.meerkat.standalone.cli.Terminal;
import io.meerkat.standalone.server.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Uses a small site as a newcomer would, so that Java can archive the classes that this loads. The launcher runs it once for each
 * build, in an empty folder and with no settings.
 */
final class Rehearsal {
    /** The system property that asks for a rehearsal in place of a command, and names its folder. */
    static final String FOLDER = "rehearsal.folder";

    private static final String DEFINITIONS = """
            {kind: input, name: logger, type: temperature, source: "{room}", time: "{time}"}
            ---
            {kind: action, name: look, http: {method: GET, url: "%s/actuator/health"}}
            ---
            {kind: rule, name: warm, type: temperature, when: celsius > 8, message: "{source} is warm", actions: [look]}
            """;
    private static final String READINGS = """
            time,room,celsius
            2026-01-05 08:00,dairy,3.6
            2026-01-05 08:10,dairy,9.1
            """;

    private Rehearsal() {}

    static void run(Path folder) throws IOException {
        // Other users of the machine can reach the port.
        String token = UUID.randomUUID().toString();
        Map<String, String> settings = Map.of(
                "server.port",
                "0",
                "meerkat.data-dir",
                folder.resolve("data").toString(),
                "meerkat.security.admin-token",
                token);
        var terminal = new Terminal(System.out, System.err);
        try (Server server = Server.start(settings, List.of(), terminal)) {
            String definitions = write(folder.resolve("site.yaml"), DEFINITIONS.formatted(server.address()));
            String readings = write(folder.resolve("readings.csv"), READINGS);
            String url = "--url=" + server.address();
            String admin = "--token-file=" + write(folder.resolve("token"), token);
            command("apply", url, admin, "-f", definitions);
            command("send", url, admin, "--act", "--input", "logger", readings);
            for (String list : List.of("rules", "alarms", "composites", "executions")) {
                command("get", url, admin, list);
            }
            command("backtest", "-f", definitions, readings);
        }
    }

    private static String write(Path file, String text) throws IOException {
        return Files.writeString(file, text).toString();
    }

    private static void command(String... args) {
        if (Meerkat.run(System.out, System.err, args) != 0) {
            throw new IllegalStateException("'meerkat " + args[0] + "' failed");
        }
    }
}
