package io.meerkat.web;

import io.meerkat.formats.Limits;
import io.meerkat.model.DefinitionLimits;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The properties under {@code meerkat.limits}: how much one process accepts from its callers.
 *
 * @param requestSize the largest body, both as sent and decompressed
 * @param requestMemory the memory that a body may take once decoded; by default a quarter of the heap, up to 256 MiB
 * @param eventSize the largest event, as compact JSON
 * @param nesting how deep objects and lists may nest in an event or document
 * @param eventStreams how many clients may follow server-sent events at once
 */
@ConfigurationProperties("meerkat.limits")
public record RequestLimits(
        @DefaultValue("16MB") DataSize requestSize,
        @Nullable DataSize requestMemory,
        @DefaultValue("64KB") DataSize eventSize,
        @DefaultValue("32") int nesting,
        @DefaultValue("64") int eventStreams,
        @DefaultValue("4096") int expressionLength,
        @DefaultValue("64") int expressionDepth,
        @DefaultValue("32") int ruleSteps,
        @DefaultValue("10000") int rules) {
    private static final long MOST_MEBIBYTES = 256;

    public RequestLimits {
        if (requestSize.toBytes() < 1 || requestSize.toGigabytes() >= 1) {
            throw new IllegalArgumentException("meerkat.limits.request-size must be positive and under 1GB");
        }
        if (eventSize.toBytes() < 1 || eventSize.toMegabytes() >= 16) {
            throw new IllegalArgumentException("meerkat.limits.event-size must be positive and under 16MB");
        }
        if (requestMemory != null && requestMemory.toMegabytes() < 1) {
            throw new IllegalArgumentException("meerkat.limits.request-memory must be at least 1MB");
        }
        check("nesting", nesting, 256);
        check("expression-length", expressionLength, DefinitionLimits.HIGHEST.expressionLength());
        check("expression-depth", expressionDepth, DefinitionLimits.HIGHEST.expressionDepth());
        check("rule-steps", ruleSteps, DefinitionLimits.HIGHEST.ruleSteps());
        check("rules", rules, DefinitionLimits.HIGHEST.rules());
    }

    private static void check(String name, int value, int most) {
        if (value < 1 || value > most) {
            throw new IllegalArgumentException("meerkat.limits." + name + " must be from 1 to " + most);
        }
    }

    public DefinitionLimits forDefinitions() {
        return new DefinitionLimits(expressionLength, expressionDepth, ruleSteps, rules);
    }

    /** What to give the readers of events and documents. */
    public Limits forReaders() {
        long memory = requestMemory != null
                ? requestMemory.toBytes()
                : Math.min(MOST_MEBIBYTES, Runtime.getRuntime().maxMemory() >> 22) << 20;
        return new Limits((int) eventSize.toBytes(), nesting, requestSize.toBytes(), memory);
    }
}
