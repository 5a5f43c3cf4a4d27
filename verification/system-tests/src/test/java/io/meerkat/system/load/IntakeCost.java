package io.meerkat.system.load;

import static java.util.stream.Collectors.joining;

import io.meerkat.system.deployment.Release;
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

    /**
     * The code for a request is compiled only after many thousands of them, and that work must not fall in the measure. So
     * in the warm-up each batch is followed by small ones.
     */
    private static final int WARM_UP_POSTS_A_BATCH = 20;

    private static final int SMALL_BATCH = 10;
    private static final Duration WARM_UP = Duration.ofSeconds(Integer.getInteger("meerkat.bench.warm-up", 50));
    private static final Duration LENGTH = Duration.ofSeconds(Integer.getInteger("meerkat.bench.seconds", 30));

    private final Random random = new Random(1);

    void run() {
        SideBySide.report("CPU for an event posted to `up` in batches, ns", this::nanosAnEvent);
    }

    private double nanosAnEvent(Release release) {
        try (Site site = Sites.launched(release, "intake")) {
            for (int i = 0; i < CONDITIONS; i++) {
                site.create(
                        "/rules/hot-" + i, "{type: temperature, when: celsius > %s, for: 10s}".formatted(30 + i / 5.0));
            }
            var decided = new Decided(site);
            decided.await(post(site, WARM_UP_POSTS_A_BATCH, WARM_UP));
            Use use = Use.of(site).get(0);
            double before = use.cpuSeconds();
            long events = post(site, 1, LENGTH);
            decided.await(events);
            return (use.cpuSeconds() - before) * 1e9 / events;
        }
    }

    /** One post in so many is a whole batch. Returns how many events it posted. */
    private long post(Site site, int every, Duration length) {
        List<String> whole = Stream.generate(() -> batch(SENSORS)).limit(50).toList();
        String small = batch(SMALL_BATCH);
        long posts = new Load(POSTS_A_SECOND * every, length)
                .run(site, 1, post -> post % every == 0 ? whole.get((int) (post / every % whole.size())) : small)
                .accepted();
        long batches = (posts + every - 1) / every;
        return batches * SENSORS + (posts - batches) * SMALL_BATCH;
    }

    private String batch(int size) {
        return IntStream.range(0, size)
                .mapToObj(i -> "{\"type\":\"temperature\",\"source\":\"probe-%s\",\"celsius\":%s,\"humidity\":%s}"
                        .formatted(i, random.nextInt(290) / 10.0, random.nextInt(100)))
                .collect(joining(",", "[", "]"));
    }
}
