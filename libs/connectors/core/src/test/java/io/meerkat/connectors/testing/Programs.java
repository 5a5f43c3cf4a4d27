package io.meerkat.connectors.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Runs the programs that fixtures need. */
public final class Programs {
    private Programs() {}

    /** Runs it to its end, which must be a success, and returns what it printed. */
    public static String run(ProcessBuilder command) {
        try {
            Process running = command.redirectErrorStream(true).start();
            String output = new String(running.getInputStream().readAllBytes(), UTF_8).strip();
            assertThat(running.onExit().join().exitValue()).as(output).isZero();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
