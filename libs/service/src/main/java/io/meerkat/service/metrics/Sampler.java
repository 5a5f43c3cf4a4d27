package io.meerkat.service.metrics;

import io.meerkat.host.Host;
import io.meerkat.replication.following.Followers;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.BooleanSupplier;

/**
 * Copies figures into meters on a thread of its own. So a scrape takes no lock and asks no database, and costs the
 * service's work nothing however often it comes.
 */
public final class Sampler {
    private static final long LEAST_PAUSE_MILLIS = 1_000;
    private static final long LONGEST_PAUSE_MILLIS = 30_000;

    /**
     * After a slow sample, the pause is this many times as long as the sample took, so a large site is sampled less
     * often.
     */
    private static final long PAUSE_PER_LOOK = 100;

    private final Host host;
    private final BooleanSupplier look;
    private volatile long lookedAt;
    private long lastTook;

    private Sampler(Host host, BooleanSupplier look) {
        this.host = host;
        this.look = look;
        this.lookedAt = host.elapsed();
    }

    /** It runs for as long as the followers do. {@code look} says whether it got its figures. */
    public static void start(String name, Followers followers, MeterRegistry meters, BooleanSupplier look) {
        var sampler = new Sampler(followers.host(), look);
        Gauge.builder("meerkat.sample.age", () -> (sampler.host.elapsed() - sampler.lookedAt) / 1000.0)
                .description("How old the figures are that this sampler copies into metrics")
                .baseUnit("seconds")
                .tag("sampler", name)
                .register(meters);
        followers.runBeside(followers.host().worker("sample-" + name, sampler::step));
    }

    private long step() {
        long start = host.elapsed();
        if (look.getAsBoolean()) {
            lookedAt = host.elapsed();
        }
        long took = host.elapsed() - start;
        // A single slow sample does not count, since it may have been the first or have met a garbage collection.
        long usual = Math.min(took, lastTook);
        lastTook = took;
        return Math.max(LEAST_PAUSE_MILLIS, Math.min(LONGEST_PAUSE_MILLIS, usual * PAUSE_PER_LOOK));
    }
}
