package io.meerkat.system.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** A short command that has run to its end. */
public record Tool(List<String> command, int status, String output) {
    public static Tool run(String... command) {
        try {
            Process tool = new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(tool.getInputStream().readAllBytes(), UTF_8).strip();
            return new Tool(List.of(command), tool.onExit().join().exitValue(), output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Fails unless it succeeded, and gives its output. */
    String require() {
        assertThat(status).as("%s: %s", command, output).isZero();
        return output;
    }
}
