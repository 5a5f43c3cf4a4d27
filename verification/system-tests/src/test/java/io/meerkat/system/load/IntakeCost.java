package io.meerkat.system.load;

import static java.util.stream.Collectors.joining;

import io.meerkat.system.deployment.Release;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The CPU time of {@code meerkat up} for an event that is posted in a batch, from the request to 50 conditions. */
final class IntakeCost {

    private static final int SENSORS = 1_000;
    private static final int CONDITIONS = 50;

    /** Slow enough for 0.1.0 to keep up. */
    private static final int POSTS_A_SECOND = 50;

    private static final Duration LENGTH = Duration.ofSeconds(Integer.getInteger("meerkat.bench.seconds", 120));

    private final Random random = new Random(1);

    private final List<String> batches = Stream.generate(this::batch).limit(50).toList();

    void run() {
        SideBySide.report("CPU for an event posted to `up` in batches, ns", this::nanosAnEvent);
    }

    private double nanosAnEvent(Release release) {
        try (Site site = Sites.launched(release, "intake")) {
            for (int i = 0; i < CONDITIONS; i++) {
                site.create(
                        "/rules/hot-" + i, "{type: temperature, when: celsius > %s, for: 10s}".formatted(30 + i / 5.0));
            }
            long warmUp = post(site, 0);
            Use use = Use.of(site).get(0);
            double before = use.cpuSeconds();
            long events = post(site, warmUp);
            return (use.cpuSeconds() - before) * 1e9 / events;
        }
    }

    /** Returns how many events it posted, once they have all been decided. */
    private long post(Site site, long earlier) {
        long events = SENSORS
                * new Load(POSTS_A_SECOND, LENGTH)
                        .run(site, 1, post -> batches.get((int) (post % batches.size())))
                        .accepted();
        site.deployment()
                .await()
                .until(() -> site.deployment().first(Service.DECIDER).counter("meerkat_decider_events_total")
                        >= earlier + events);
        return events;
    }

    private String batch() {
        return IntStream.range(0, SENSORS)
                .mapToObj(i -> "{\"type\":\"temperature\",\"source\":\"probe-%s\",\"celsius\":%s,\"humidity\":%s}"
                        .formatted(i, random.nextInt(290) / 10.0, random.nextInt(100)))
                .collect(joining(",", "[", "]"));
    }
}
