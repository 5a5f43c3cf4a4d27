package io.meerkat.system.load;

import static java.util.stream.Collectors.joining;

import io.meerkat.system.deployment.Release;
import io.meerkat.system.deployment.Site;
import java.time.Duration;
import java.util.stream.IntStream;

/** The end-to-end load tests, on five services: single posts, and the delay of an action. */
final class Throughput {
    private static final Duration WARM_UP = Duration.ofSeconds(20);
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final int CONNECTIONS = 64;

    private final Traffic traffic = new Traffic();

    void posts() {
        SideBySide.report("Posts of one event a second, on " + CONNECTIONS + " connections", this::postsASecond);
    }

    private double postsASecond(Release release) {
        try (Site site = Sites.fiveServices(release, "posts")) {
            site.create("/rules/slow", Traffic.SLOW);
            var decided = new Decided(site);
            Load warm = new Load(Load.FLAT_OUT, MINUTE).run(site, CONNECTIONS, traffic::reading);
            Load load = new Load(Load.FLAT_OUT, MINUTE.dividedBy(3)).run(site, CONNECTIONS, traffic::reading);
            decided.await(warm.accepted() + load.accepted());
            return load.acceptedASecond();
        }
    }

    void actions() {
        try (Site site = Sites.fiveServices("actions")) {
            site.create("/rules/slow", Traffic.SLOW);
            site.create(
                    "/actions/page",
                    "http: {url: '%s', headers: {Post: '{post}'}}"
                            .formatted(site.target().url("/page")));
            site.create("/rules/hot", "{pattern: [{name: it, type: hot}], actions: [page]}");
            runActions(site, 1, 20, WARM_UP);
            Report.table("Events in a post", "Actions/s", "Post to action, median ms", "99th percentile", "Slowest");
            for (int[] run : new int[][] {{1, 10}, {10, 10}, {10, 100}}) {
                Delays delays = runActions(site, run[0], run[1], MINUTE);
                Report.row(run[0], run[1], delays.percentile(50), delays.percentile(99), delays.percentile(100));
            }
        }
    }

    /** At 1,000 events a second. */
    private Delays runActions(Site site, int eventsAPost, int actionsASecond, Duration length) {
        int every = 1000 / eventsAPost / actionsASecond;
        var load = new Load(1000.0 / eventsAPost, length);
        var delays = new Delays(load);
        site.target().replies("/page", exchange -> {
            delays.seen(Long.parseLong(exchange.getRequestHeaders().getFirst("Post")));
            exchange.sendResponseHeaders(200, -1);
        });
        load.run(
                site,
                CONNECTIONS,
                post -> IntStream.range(0, eventsAPost)
                        .mapToObj(i -> i == 0 && post % every == 0
                                ? "{\"type\":\"hot\",\"source\":\"k" + post / every % 1000 + "\",\"post\":" + post + "}"
                                : traffic.reading(post * eventsAPost + i))
                        .collect(joining("\n")));
        site.deployment().await().until(delays::count, count -> count == (load.accepted() + every - 1) / every);
        return delays;
    }
}
