package io.meerkat.standalone;

import static io.meerkat.standalone.Call.meerkat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.junit.jupiter.api.Test;

class MeerkatTest {
    @Test
    void helpListsTheCommandsAndDescribesEach() {
        assertThat(meerkat("--help").out()).contains("demo", "up", "backtest", "learn", "test", "Exit codes");
        assertThat(meerkat("backtest", "--help").out()).contains("--history", "--until");
        assertThat(meerkat("help", "up").out()).contains("--data-dir");
        assertThat(meerkat("--version").out()).matches("Meerkat \\d+\\.\\d+\\.\\d+\\S*, on Java .*\n");
    }

    @Test
    void aWrongCallSaysWhatWouldBeRight() {
        meerkat().isRefused("Usage: meerkat");
        meerkat("lern").isRefused("did you mean 'learn'");
        meerkat("learn", "data.csv").isRefused("--definitions", "meerkat learn --help");
    }

    @Test
    void aClosedPipeIsNoFailure() {
        assertThat(writingFailsWith("Broken pipe")).isEqualTo(new Call(0, "", ""));
    }

    @Test
    void aFullDiskIsOne() {
        assertThat(writingFailsWith("No space left on device"))
                .isEqualTo(new Call(1, "", "meerkat: cannot write the results: No space left on device\n"));
    }

    private static Call writingFailsWith(String message) {
        var err = new ByteArrayOutputStream();
        var out = new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                throw new IOException(message);
            }
        };
        return new Call(Meerkat.run(out, err, "--help"), "", err.toString(UTF_8));
    }
}
