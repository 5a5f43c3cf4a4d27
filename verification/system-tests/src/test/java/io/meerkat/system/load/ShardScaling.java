package io.meerkat.system.load;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.system.deployment.HashExchange;
import io.meerkat.system.deployment.ShardedSite;
import io.meerkat.system.deployment.Site;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Sends the same simulated readings to 1, 2 and 4 shards behind RabbitMQ's consistent-hash exchange. */
final class ShardScaling {
    private static final int SENSORS = 40_000;
    private static final int ROUNDS = 6;

    /** In the first round the shards claim their keys, and Java compiles the code. */
    private static final int UNMEASURED_ROUNDS = 2;

    /** By the sensors' clocks. No deadline passes in the real time between two rounds. */
    private static final Duration ROUND = Duration.ofMinutes(10);

    private static final List<String> RULES = List.of("warm", "cold", "warming", "silent", "spike");
    private static final String DEFINITIONS = """
            {kind: rule, name: warm, type: temperature, when: celsius > 8, for: 15m, clear: celsius < 7}
            ---
            {kind: rule, name: cold, type: temperature, when: celsius < 0}
            ---
            {kind: rule, name: warming, type: temperature, when: avg(celsius over 25m) > 10}
            ---
            {kind: rule, name: silent, type: temperature, silentFor: 25m}
            ---
            {kind: rule, name: spike, pattern: [{name: it, type: temperature, where: celsius > 11, times: 3}], within: 1h}
            """;

    private final Instant start = Instant.now().minus(Duration.ofHours(2)).truncatedTo(ChronoUnit.MINUTES);
    private long published;

    private ShardScaling() {}

    static void run() {
        var bench = new ShardScaling();
        Report.table(
                "Shards",
                "Composite events",
                "Busiest shard's readings",
                "Its CPU, s",
                "Its heap for keys, MiB",
                "Its peak resident, MiB",
                "Overview's CPU, s",
                "Overview's heap for keys, MiB",
                "Broker's CPU, s");
        List<String> ofOne = bench.measure(1);
        // Each troubled sensor gives 5 composite events, and each that pauses gives 2.
        assertThat(ofOne).hasSize(SENSORS / 500 * (5 + 2));
        for (int shards : new int[] {2, 4}) {
            assertThat(bench.measure(shards))
                    .as("the alarms of %d shards", shards)
                    .isEqualTo(ofOne);
        }
    }

    /** Prints a row, and returns what the overview has shown. */
    private List<String> measure(int count) {
        try (var exchange = new HashExchange();
                var site = new ShardedSite(
                        "bench/shards-" + count,
                        text -> exchange.named(text)
                                .replace("type: temperature\nsource:", "type: temperature\ntime: \"{at}\"\nsource:"))) {
            site.write("every-site/rules.yaml", DEFINITIONS);
            site.start(count);
            List<Site> all = Stream.concat(Stream.of(site.overview()), site.shards().stream())
                    .toList();
            all.forEach(
                    each -> each.request("PUT", "/budget", "{mebibytes: 128}").expect(200));
            all.forEach(Site::settle);
            // Hibernate starts in the background, and this waits for it.
            all.forEach(each -> each.list("/executions"));
            double[] emptyHeap = all.stream().mapToDouble(ShardScaling::heapMib).toArray();
            published = 0;
            send(exchange, site, 0, UNMEASURED_ROUNDS);

            var broker = new Use(Use.BROKER, exchange.broker().nodes().get(0).pid(), Path.of(""));
            double brokerBefore = broker.cpuSeconds();
            double[] cpuBefore =
                    all.stream().mapToDouble(each -> use(each).cpuSeconds()).toArray();
            long[] readBefore =
                    site.shards().stream().mapToLong(ShardScaling::readings).toArray();
            send(exchange, site, UNMEASURED_ROUNDS, ROUNDS);
            double brokerCpu = broker.cpuSeconds() - brokerBefore;
            double[] cpu = IntStream.range(0, all.size())
                    .mapToDouble(i -> use(all.get(i)).cpuSeconds() - cpuBefore[i])
                    .toArray();

            List<String> ofShards = story(site.shards());
            site.overview().await(ofShards.size(), () -> story(List.of(site.overview())));
            site.overview().settle();
            List<String> shown = story(List.of(site.overview()));
            assertThat(shown).as("the overview of %d shards", count).isEqualTo(ofShards);
            assertThat(site.overview().list("/alarms?own=true")).isEmpty();

            int busiest = IntStream.range(1, all.size())
                    .boxed()
                    .max(Comparator.comparingDouble(i -> cpu[i]))
                    .orElseThrow();
            Site shard = all.get(busiest);
            Report.row(
                    count,
                    shown.size(),
                    readings(shard) - readBefore[busiest - 1],
                    cpu[busiest],
                    heapMib(shard) - emptyHeap[busiest],
                    use(shard).peakResidentMib(),
                    cpu[0],
                    heapMib(site.overview()) - emptyHeap[0],
                    brokerCpu);
            return shown;
        }
    }

    private void send(HashExchange exchange, ShardedSite site, int from, int to) {
        for (int round = from; round < to; round++) {
            Map<String, String> messages = new LinkedHashMap<>();
            for (int sensor = 0; sensor < SENSORS; sensor++) {
                boolean paused = sensor % 500 == 1 && round >= 1 && round <= 3;
                boolean troubled = sensor % 500 == 0 && round >= 1 && round <= 3;
                if (!paused) {
                    messages.put(
                            "s" + sensor,
                            String.format(
                                    Locale.ROOT,
                                    "{\"at\":\"%s\",\"celsius\":%.1f,\"battery\":%d}",
                                    start.plus(ROUND.multipliedBy(round)),
                                    troubled ? 12 : 2 + (sensor + round) % 40 / 10.0,
                                    50 + sensor % 50));
                }
            }
            exchange.publish(messages);
            published += messages.size();
        }
        site.overview()
                .deployment()
                .await()
                .atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofSeconds(1))
                .until(() ->
                        site.shards().stream().mapToLong(ShardScaling::readings).sum() >= published);
        site.shards().forEach(Site::settle);
    }

    private static List<String> story(List<Site> sites) {
        return sites.stream()
                .flatMap(site -> RULES.stream().flatMap(rule -> site.composites(rule).stream()))
                .map(ShardScaling::describe)
                .sorted()
                .toList();
    }

    /** A silence is put off by any time in which its site stalled, so its time may differ from run to run. */
    private static String describe(JsonNode composite) {
        boolean timed = !composite.required("rule").asString().equals("silent");
        return Stream.of("rule", "key", "state", "message", "time")
                .filter(name -> timed || !name.equals("time"))
                .map(name -> composite.required(name).asString())
                .collect(joining(" "));
    }

    private static long readings(Site shard) {
        return ShardedSite.statusOf(shard, "readings").required("events").asLong();
    }

    private static Use use(Site site) {
        return Use.of(site).get(0);
    }

    private static double heapMib(Site site) {
        return site.deployment().running().get(0).liveHeap() / Use.MIB;
    }
}
