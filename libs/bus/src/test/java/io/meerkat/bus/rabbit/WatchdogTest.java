package io.meerkat.bus.rabbit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class WatchdogTest {
    private long stored;
    private long now;
    private final Watchdog watchdog = new Watchdog(() -> stored, () -> now, Duration.ofNanos(10));

    @Test
    void anIdleTopicIsNeverSuspected() {
        assertThat(isDeafAt(100, 5)).isFalse();
        assertThat(isDeafAt(1_000_000, 5)).isFalse();
    }

    @Test
    void theGraceRunsFromTheConfirmAndEndsWithAnyMessage() {
        stored = 6;
        assertThat(isDeafAt(100, 5)).isFalse();
        assertThat(isDeafAt(109, 5)).isFalse();
        assertThat(isDeafAt(110, 5)).isTrue();
        assertThat(isDeafAt(200, 111)).isFalse();
        assertThat(isDeafAt(300, 111)).isFalse();
    }

    private boolean isDeafAt(long time, long heardAt) {
        now = time;
        return watchdog.hasStalled(heardAt);
    }
}
