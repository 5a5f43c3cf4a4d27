package io.meerkat.receiver.appending;

import io.meerkat.messages.Stamp;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The properties under {@code meerkat.receiver}.
 *
 * @param tick how long the receiver may be silent before it writes a tick, which is how late a deadline may fire
 * @param queueSize how much may wait to be stored, as encoded events
 * @param spoolSize how much may wait in the spool for the log
 * @param spoolFlush whether the spool is flushed to the disk before events are answered for
 */
@ConfigurationProperties("meerkat.receiver")
public record ReceiverSettings(
        @DefaultValue("1s") Duration tick,
        @DefaultValue("32MB") DataSize queueSize,
        @DefaultValue("1GB") DataSize spoolSize,
        @DefaultValue("true") boolean spoolFlush) {
    public ReceiverSettings {
        if (tick.toMillis() < 1 || queueSize.toBytes() < 1 || spoolSize.toBytes() < 1) {
            throw new IllegalArgumentException("meerkat.receiver.tick, queue-size and spool-size must be positive");
        }
        Duration slowest = Stamp.LONGEST_PAUSE.dividedBy(2);
        if (tick.compareTo(slowest) > 0) {
            throw new IllegalArgumentException("meerkat.receiver.tick may be at most " + slowest.toMillis()
                    + "ms; with rarer ticks, deciders would take the receiver for absent and report no silence");
        }
    }
}
