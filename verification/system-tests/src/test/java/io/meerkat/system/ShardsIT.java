package io.meerkat.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.testing.PrivateBroker;
import io.meerkat.connectors.testing.Target;
import io.meerkat.connectors.testing.kafka.KafkaBroker;
import io.meerkat.system.deployment.HashExchange;
import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Replicas;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.ShardedSite;
import io.meerkat.system.deployment.Site;
import io.meerkat.system.deployment.Tool;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example's shards and overview as processes, on real brokers, while shards come and go. */
@Tag("long")
class ShardsIT {
    private static final List<String> SENSORS =
            IntStream.range(0, 40).mapToObj(i -> "s" + i).toList();
    private static final Duration SILENT_FOR = Duration.ofSeconds(30);

    /** Raised above -15, and cleared below -17. */
    private static final double WARM = -10;

    private static final double BETWEEN = -16;
    private static final double COLD = -20;

    private final Target pumps = new Target();
    private final ScheduledExecutorService sensors = Executors.newSingleThreadScheduledExecutor();
    private final AtomicInteger rounds = new AtomicInteger();
    private volatile double celsius = WARM;
    private volatile List<String> alive = SENSORS;

    @AfterEach
    void stop() {
        sensors.shutdownNow();
        pumps.close();
    }

    @Test
    void aShardWithReplicasKeepsTheAlarmsThatItTookOverWhenADeciderDies() {
        try (var exchange = new HashExchange();
                var site = new ShardedSite("shards-replicas", exchange::named);
                var replicated = new Site(new Replicas("shards-replicas/replicated", PrivateBroker::single))) {
            Replicas replicas = (Replicas) replicated.deployment();
            replicas.startAsShipped();
            replicas.start(List.of(replicas.add(Service.DECIDER)));
            start(site, 1, exchange::publish);

            celsius = BETWEEN;
            site.add(replicated);
            awaitSpread(site);
            Instance.kill(List.of(replicas.first(Service.DECIDER)));
            alive = SENSORS.subList(1, SENSORS.size());

            finish(site);
        }
    }

    @Test
    void onRabbitMqKeysMoveToANewShardAndFromOneThatLeaves() {
        try (var exchange = new HashExchange();
                var site = new ShardedSite("shards-rabbitmq", exchange::named)) {
            Site spare = site.spare();
            start(site, 2, exchange::publish);

            celsius = BETWEEN;
            site.add(spare);
            awaitSpread(site);
            Site leaving = site.shards().remove(0);
            // The steps under "Remove a shard" in docs/shards.md.
            leaving.change(
                    "/inputs/readings",
                    exchange.named(
                            "{type: temperature, source: '{topic[1]}', from: {amqp: {url: 'amqp://127.0.0.1:5672', exchange: amq.direct, routingKey: none}}}"));
            alive = SENSORS.subList(1, SENSORS.size());
            awaitSpread(site);
            leaving.request("DELETE", "/inputs/readings", "").expect(204);
            leaving.request("DELETE", "/sites/depot", "").expect(204);
            leaving.deployment()
                    .await()
                    .until(() -> Site.json(leaving.get("/sinks/reports/status").text())
                                    .required("lag")
                                    .asInt()
                            == 0);
            leaving.deployment().kill();

            finish(site);
            applyPrunesAndReweighsAllShards(site, exchange);
            mqttDevicesReachTheShards(site, exchange);
        }
    }

    @Test
    void onKafkaPartitionsMoveToANewShardAndFromADeadOne(@TempDir Path folder) throws Exception {
        try (var kafka = new KafkaBroker(folder).start();
                var site = new ShardedSite("shards-kafka", text -> onKafka(text, kafka.address()))) {
            kafka.createTopic("readings", 12);
            kafka.createTopic("reports", 1);
            Site spare = site.spare();
            try (var producer = new KafkaProducer<>(
                    Map.<String, Object>of("bootstrap.servers", kafka.address()),
                    new StringSerializer(),
                    new StringSerializer())) {
                start(
                        site,
                        1,
                        messages -> messages.forEach((sensor, body) -> {
                            var unused = producer.send(new ProducerRecord<>("readings", sensor, body));
                        }));

                celsius = BETWEEN;
                site.add(spare);
                awaitSpread(site);
                site.shards().remove(0).deployment().kill();
                alive = SENSORS.subList(1, SENSORS.size());
                site.overview()
                        .deployment()
                        .await()
                        .atMost(Duration.ofMinutes(3))
                        .until(() -> keysInAlarm(site.overview(), "meerkat.shard-down")
                                .equals(List.of("shard-0")));
                awaitSpread(site);

                finish(site);
            }
        }
    }

    private static void mqttDevicesReachTheShards(ShardedSite site, HashExchange exchange) {
        String mosquitto = Tool.run(System.getProperty("meerkat.root") + "/scripts/provide-mosquitto", "--find")
                .output();
        Tool sent = Tool.run(
                "env",
                "LD_LIBRARY_PATH=" + mosquitto + "/lib",
                mosquitto + "/bin/mosquitto_pub",
                "-h",
                "127.0.0.1",
                "-p",
                "" + exchange.mqttPort(),
                "-u",
                "guest",
                "-P",
                "guest",
                "-q",
                "1",
                "-t",
                "sensors/by-mqtt",
                "-m",
                "{\"celsius\": -3}");
        assertThat(sent.status()).as(sent.output()).isZero();
        site.overview()
                .deployment()
                .await()
                .until(() -> keysInAlarm(site.overview(), "freezer-warm").contains("by-mqtt"));
    }

    private void applyPrunesAndReweighsAllShards(ShardedSite site, HashExchange exchange) {
        site.shards().forEach(shard -> shard.create("/rules/extra", "{type: temperature, when: celsius > 50}"));
        site.write("shard/definitions.yaml", site.read("shard/definitions.yaml").replace("\"1\"", "\"3\""));
        Tool diff = site.apply("shard", site.shards(), "--prune", "--diff", "--fail-on", "change");
        System.out.println(diff.output());
        assertThat(diff.status()).as(diff.output()).isEqualTo(3);
        assertThat(site.apply("shard", site.shards(), "--prune").status()).isZero();
        site.shards().forEach(shard -> shard.get("/rules/extra").expect(404));

        site.overview()
                .deployment()
                .await()
                .until(() -> exchange.broker()
                                .control("list_bindings", "source_name", "routing_key")
                                .lines()
                                .filter("readings\t3"::equals)
                                .count()
                        == 2);
        celsius = WARM;
        awaitSpread(site);
    }

    private static String onKafka(String definitions, String address) {
        String kafka = "kafka: {url: \"kafka://" + address + "\", topic: ";
        return definitions
                .replaceAll("amqp: \\{.*routingKey: reports", kafka + "reports")
                .replaceAll("amqp: \\{.*routingKey: \"1\"", kafka + "readings, group: depot")
                .replace("{topic[1]}", "{sensor}");
    }

    /** Starts shards, and sensors that report every second. All are warm, and one that is expected never reports. */
    private void start(ShardedSite site, int shards, Consumer<Map<String, String>> publisher) {
        site.write("every-site/rules.yaml", """
                {kind: action, name: pump-on, http: {url: '%s', body: '{key}'}}
                ---
                {kind: action, name: pump-off, http: {url: '%s', body: '{key}'}}
                ---
                {kind: rule, name: freezer-warm, type: temperature, when: celsius > -15, clear: celsius < -17, actions: [pump-on], onClear: [pump-off]}
                """.formatted(pumps.url("/on"), pumps.url("/off")));
        site.start(shards);
        // It is bounded, at a quarter of an hour.
        var unused = sensors.scheduleWithFixedDelay(
                () -> {
                    if (rounds.incrementAndGet() < 900) {
                        publisher.accept(messages(alive, celsius));
                    }
                },
                0,
                1,
                TimeUnit.SECONDS);
        awaitSpread(site);
        site.write("every-site/silence.yaml", """
                {kind: table, name: assets, rows: [{source: never}, %s]}
                ---
                {kind: rule, name: silent, type: temperature, silentFor: %ds, expect: {table: assets}}
                """.formatted(
                SENSORS.stream().map(sensor -> "{source: " + sensor + "}").collect(joining(", ")),
                SILENT_FOR.toSeconds()));
        assertThat(site.apply("shard", site.shards()).status()).isZero();
        assertThat(site.apply("overview", List.of(site.overview())).status()).isZero();
    }

    /** Waits until every shard holds some of the live sensors' alarms, each is held once, and the overview shows all. */
    private void awaitSpread(ShardedSite site) {
        site.overview().deployment().await().pollInterval(Duration.ofSeconds(1)).untilAsserted(() -> {
            List<List<String>> held = site.shards().stream()
                    .map(shard -> keysInAlarm(shard, "freezer-warm"))
                    .toList();
            assertThat(held).noneMatch(List::isEmpty);
            assertThat(held.stream().flatMap(List::stream)).containsAll(alive).doesNotHaveDuplicates();
            assertThat(keysInAlarm(site.overview(), "freezer-warm")).hasSameElementsAs(SENSORS);
        });
    }

    /** Cools the freezers, and checks all that people and pumps have been told. The first sensor has died while it was warm. */
    private void finish(ShardedSite site) {
        Site overview = site.overview();
        int from = rounds.get();
        overview.deployment().await().until(() -> rounds.get() > from + SILENT_FOR.toSeconds() * 3 / 2);
        celsius = COLD;
        overview.deployment().await().untilAsserted(() -> {
            assertThat(keysInAlarm(overview, "freezer-warm")).containsExactly("s0");
            assertThat(keysInAlarm(overview, "silent")).contains("s0");
            assertThat(pumps.received("/off"))
                    .extracting(Target.Received::body)
                    .containsExactlyInAnyOrderElementsOf(alive);
        });
        assertThat(pumps.received("/on"))
                .extracting(Target.Received::body)
                .containsExactlyInAnyOrderElementsOf(SENSORS);
        assertThat(overview.composites("freezer-warm")).hasSize(SENSORS.size() + alive.size());
        assertThat(Site.each("key", overview.composites("silent"))).containsExactlyInAnyOrder("never", "s0");
        assertThat(overview.composites("meerkat.key-split")).isEmpty();
        assertThat(overview.calls("/page")).isNotEmpty();
    }

    private static Map<String, String> messages(List<String> from, double celsius) {
        return from.stream()
                .collect(Collectors.toMap(
                        sensor -> sensor,
                        sensor -> "{\"sensor\": \"%s\", \"celsius\": %s}".formatted(sensor, celsius)));
    }

    private static List<String> keysInAlarm(Site site, String rule) {
        return Site.each("key", site.list("/alarms?rule=" + rule));
    }
}
