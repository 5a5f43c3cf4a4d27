package io.meerkat.receiver.clock;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The properties under {@code meerkat.receiver}.
 *
 * @param tick how long the receiver may be silent before it writes a tick, which is how late a deadline may fire
 * @param queueSize how much may wait to be stored, as encoded events
 */
@ConfigurationProperties("meerkat.receiver")
record ClockSettings(
        @DefaultValue("1s") Duration tick,
        @DefaultValue("32MB") DataSize queueSize) {
    ClockSettings {
        if (tick.toMillis() < 1 || queueSize.toBytes() < 1) {
            throw new IllegalArgumentException("meerkat.receiver.tick and queue-size must be positive");
        }
    }
}
