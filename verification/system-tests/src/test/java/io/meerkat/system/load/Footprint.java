package io.meerkat.system.load;

import io.meerkat.system.deployment.Release;
import io.meerkat.system.deployment.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Memory, CPU and disk writes of {@link ColdStores}, where each sensor posts a reading every minute. */
final class Footprint {
    /** It begins with half an hour's readings, at speed. */
    private static final int EARLIER_READINGS = 30;

    /** As long as the rarest write takes to come round. */
    private static final Duration LENGTH = Duration.ofMinutes(Integer.getInteger("meerkat.bench.minutes", 10));

    /** About 700 actions a day. */
    private static final int RARITY = 2003;

    private Footprint() {}

    /** The ways of running share the time, since none needs much of the machine. */
    static void run() {
        List<CompletableFuture<List<Object[]>>> ways = new ArrayList<>();
        for (Release release : Release.measured()) {
            String of = release.equals(Release.THIS) ? "" : ", of " + release.name();
            ways.add(begin(", with the images' flags" + of, () -> Sites.standalone(release, "site")));
            ways.add(begin(", as the launcher starts it" + of, () -> Sites.launched(release, "site")));
        }
        ways.add(begin("", () -> Sites.fiveServices("site")));
        List<Object[]> rows = ways.stream().flatMap(way -> way.join().stream()).toList();
        Report.table("Process", "Peak resident MiB", "CPU, % of a core", "Written a day, GB");
        rows.forEach(Report::row);
    }

    /** Starts the site, and leaves it to a thread of its own once the busy part is over. */
    private static CompletableFuture<List<Object[]>> begin(String way, Supplier<Site> start) {
        Site site = start.get();
        ColdStores.define(site);
        new Load(ColdStores.SENSORS, Duration.ofSeconds(EARLIER_READINGS)).run(site, 16, Footprint::reading);
        site.settle();
        return CompletableFuture.supplyAsync(() -> measure(way, site), task -> new Thread(task).start());
    }

    private static List<Object[]> measure(String way, Site site) {
        try (site) {
            List<Use> uses = Use.of(site);
            List<Long> written = uses.stream().map(Use::bytesWritten).toList();
            List<Double> cpu = uses.stream().map(Use::cpuSeconds).toList();
            new Load(ColdStores.SENSORS / 60.0, LENGTH).run(site, 4, Footprint::reading);
            return uses.stream()
                    .map(use -> new Object[] {
                        use.name() + way,
                        use.peakResidentMib(),
                        100 * (use.cpuSeconds() - cpu.get(uses.indexOf(use))) / LENGTH.toSeconds(),
                        (use.bytesWritten() - written.get(uses.indexOf(use)))
                                / 1e9
                                * Duration.ofDays(1).dividedBy(LENGTH)
                    })
                    .toList();
        }
    }

    private static String reading(long post) {
        return ColdStores.reading("probe-" + post % ColdStores.SENSORS, post, RARITY);
    }
}
