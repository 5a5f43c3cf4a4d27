package io.meerkat.system.load;

import static java.util.stream.Collectors.joining;

import io.meerkat.system.deployment.Release;
import io.meerkat.system.deployment.Site;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Searches for the highest rate of batches that five services on RabbitMQ decide with a lag that does not grow. */
final class BatchRate {
    private static final int BATCH = 1000;
    private static final int CONNECTIONS = 8;
    private static final int FIRST_POSTS_A_SECOND = 100;
    private static final int BISECTIONS = 3;
    private static final Duration TRIAL = Duration.ofSeconds(6);
    private static final Duration CONFIRMATION = Duration.ofSeconds(20);

    /** An overload of a hundredth adds more than this to the lag during a confirmation. */
    private static final double MOST_GROWTH_MILLIS = 50;

    private static final double MOST_LAG_MILLIS = 250;

    /** Each lacks its last event, which will be a probe. */
    private final List<String> batches;

    private final Plot plot = new Plot(
            "Batches through RabbitMQ to a decider",
            new Plot.Axis("Seconds", false),
            new Plot.Axis("Median lag, ms", true));

    /** Lags are the medians of the first and the last third. */
    private record Trial(int postsASecond, Load load, Delays lag) {
        double firstLag() {
            return lag.percentile(50, post -> post <= load.accepted() / 3);
        }

        double lastLag() {
            return lag.percentile(50, post -> post >= 2 * load.accepted() / 3);
        }

        boolean isFlat() {
            return lastLag() - firstLag() <= MOST_GROWTH_MILLIS && lastLag() <= MOST_LAG_MILLIS;
        }
    }

    BatchRate() {
        var traffic = new Traffic();
        batches = IntStream.range(0, Traffic.READINGS / BATCH)
                .mapToObj(batch -> IntStream.range(1, BATCH)
                        .mapToObj(i -> traffic.reading((long) batch * BATCH + i))
                        .collect(joining(",", "[", ",")))
                .toList();
    }

    void run() {
        SideBySide.report("Events a second in batches, with flat lag", this::highestRate);
        Report.save("batches", plot);
    }

    private double highestRate(Release release) {
        try (Site site = Sites.fiveServices(release, "batches")) {
            site.create("/rules/slow", Traffic.SLOW);
            var unused = trial(site, FIRST_POSTS_A_SECOND / 2, TRIAL);
            Report.table(
                    release.name() + ": events/s offered",
                    "Seconds",
                    "Lag in the first third, ms",
                    "In the last",
                    "99th percentile",
                    "Flat");
            // A short trial can be lucky, so the rate counts only once it has held for longer.
            for (int posts = search(site); posts > 0; posts = posts * 9 / 10) {
                Trial trial = reported(site, posts, CONFIRMATION);
                if (trial.isFlat()) {
                    draw(release, trial);
                    return (double) posts * BATCH;
                }
            }
            throw new IllegalStateException("the lag was not flat at any rate");
        }
    }

    /** Doubles the rate until the lag grows, and then bisects. Returns posts a second. */
    private int search(Site site) {
        int flat = 0;
        int growing = FIRST_POSTS_A_SECOND;
        for (; reported(site, growing, TRIAL).isFlat(); growing *= 2) {
            flat = growing;
        }
        for (int i = 0; i < BISECTIONS; i++) {
            int middle = (flat + growing) / 2;
            if (reported(site, middle, TRIAL).isFlat()) {
                flat = middle;
            } else {
                growing = middle;
            }
        }
        return flat;
    }

    private Trial reported(Site site, int postsASecond, Duration length) {
        Trial trial = trial(site, postsASecond, length);
        Report.row(
                postsASecond * BATCH,
                length.toSeconds(),
                trial.firstLag(),
                trial.lastLag(),
                trial.lag().percentile(99),
                trial.isFlat() ? "yes" : "no");
        return trial;
    }

    /** Returns once every post that was accepted has been decided. */
    private Trial trial(Site site, int postsASecond, Duration length) {
        var load = new Load(postsASecond, length);
        try (var probes = new Probes(site, load)) {
            load.run(
                    site,
                    CONNECTIONS,
                    post -> batches.get((int) (post % batches.size())) + Probes.event(post, 0) + "]");
            return new Trial(postsASecond, load, probes.await(load.accepted()));
        }
    }

    private void draw(Release release, Trial trial) {
        int posts = trial.postsASecond();
        for (long second = 0; (second + 1) * posts <= trial.load().accepted(); second++) {
            long at = second;
            plot.add(
                    release.name() + ", " + Report.figure(posts * BATCH) + " a second",
                    at + 1.0,
                    trial.lag().percentile(50, post -> post / posts == at));
        }
    }
}
