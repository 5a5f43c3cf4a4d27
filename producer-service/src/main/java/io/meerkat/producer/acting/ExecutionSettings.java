package io.meerkat.producer.acting;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The properties under {@code meerkat.executions}.
 *
 * @param retention how long a finished execution is kept
 * @param maxBacklog roughly how much memory executions may take; the rest wait on disk
 * @param drain how long a clean stop waits for the calls that are under way, and for {@code finally}
 */
@ConfigurationProperties("meerkat.executions")
public record ExecutionSettings(
        @DefaultValue("7d") Duration retention,
        @DefaultValue("1024") int maxCalls,
        @DefaultValue("256") int maxCallsPerAction,
        @DefaultValue("24MB") DataSize maxBacklog,
        @DefaultValue("10s") Duration drain) {
    public static final ExecutionSettings DEFAULT =
            new ExecutionSettings(Duration.ofDays(7), 1024, 256, DataSize.ofMegabytes(24), Duration.ofSeconds(10));

    public ExecutionSettings {
        if (retention.toSeconds() < 1) {
            throw new IllegalArgumentException("meerkat.executions.retention must be at least 1s; write it like 7d");
        }
        if (maxCalls < 1 || maxCallsPerAction < 1) {
            throw new IllegalArgumentException(
                    "meerkat.executions.max-calls and max-calls-per-action must be positive");
        }
        if (maxBacklog.toKilobytes() < 16) {
            throw new IllegalArgumentException(
                    "meerkat.executions.max-backlog must be at least 16KB; write it like 24MB");
        }
    }
}
