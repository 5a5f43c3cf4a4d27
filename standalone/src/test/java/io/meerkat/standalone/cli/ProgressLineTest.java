package io.meerkat.standalone.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
    @Test
    void aShortTaskIsQuietAndALongOneSpeaksNowAndThen() {
        List<String> notes = new ArrayList<>();
        var nanos = new AtomicLong();
        var progress = new ProgressLine(notes::add, nanos::get, "Reading a.csv", 10);

        for (int second = 0; second <= 10; second++) {
            nanos.set(Duration.ofSeconds(second).toNanos());
            progress.accept(second);
        }

        assertThat(notes).containsExactly("Reading a.csv: 20%", "Reading a.csv: 70%");
    }
}
