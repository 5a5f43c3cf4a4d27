package io.meerkat.system.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import io.meerkat.bus.testing.PrivateBroker;
import io.meerkat.connectors.testing.kafka.KafkaBroker;
import io.meerkat.connectors.testing.mqtt.Mosquitto;
import io.meerkat.system.deployment.Instance;
import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/**
 * How fast {@code meerkat up} takes devices' own messages through an input, up to the decider. A subscription is timed on
 * a backlog that built up while the process was frozen, so that no publisher sets the pace or competes for the cores.
 */
final class InputRates {
    private static final Path FOLDER = Report.FOLDER.resolve("subscriptions");
    private static final String INPUT = "{type: climate, source: '{device}'%s}";
    private static final String TOPIC = "readings";
    private static final int USUAL_FIELDS = 4;
    private static final int USUAL_BACKLOG = Integer.getInteger("meerkat.bench.backlog", 20_000);

    /** The longest comes first, since it also warms up the code for the others. */
    private static final List<Backlog> BACKLOGS = List.of(
            new Backlog(10 * USUAL_BACKLOG, USUAL_FIELDS),
            new Backlog(USUAL_BACKLOG, USUAL_FIELDS),
            new Backlog(USUAL_BACKLOG, 10 * USUAL_FIELDS));

    private static final int ROUNDS = 3;
    private static final Duration POSTING = Duration.ofSeconds(2);

    private final Site site;
    private final Instance up;
    private final Use use;
    private final Decided decided;
    private final Random random = new Random(1);

    /** Returns once the server has all the messages. */
    private interface Publisher {
        void publish(List<String> messages) throws Exception;
    }

    private record Backlog(int messages, int fields) {}

    private record Rate(double eventsASecond, double cpuMicros) {}

    private interface Round {
        Rate run() throws Exception;
    }

    private InputRates(Site site) {
        this.site = site;
        this.up = site.deployment().first(Service.RECEIVER);
        this.use = Use.of(site).get(0);
        this.decided = new Decided(site);
    }

    static void run() {
        try (Site site = Sites.launched("subscriptions")) {
            FileSystemUtils.deleteRecursively(FOLDER);
            site.create("/rules/hot", "{type: climate, when: value0 > 100}");
            var rates = new InputRates(site);
            Report.table(
                    "Way in",
                    "Records",
                    "Fields",
                    "Events a second",
                    "CPU for an event, µs",
                    "`mosquitto_sub`, a second",
                    "Ratio");
            // Posts come first, since they warm up the code that all share at the least cost.
            for (String way : System.getProperty("meerkat.bench.ways", "posts,mqtt,amqp,kafka")
                    .split(",", -1)) {
                switch (way) {
                    case "posts" -> rates.posts();
                    case "mqtt" -> rates.mqtt();
                    case "amqp" -> rates.amqp();
                    case "kafka" -> rates.kafka();
                    default -> throw new IllegalArgumentException("there is no way in called '" + way + "'");
                }
            }
            FileSystemUtils.deleteRecursively(FOLDER);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** The peer reads the same backlog from a session of its own, just before the process is thawed. */
    private void mqtt() throws Exception {
        try (var broker = new Mosquitto(FOLDER.resolve("mosquitto"))
                .with("max_queued_messages 0")
                .start()) {
            String filter = TOPIC + "/+";
            subscribe("mqtt: {url: '%s', topic: '%s'}".formatted(broker.url(), filter));
            for (Backlog backlog : BACKLOGS) {
                List<Double> peer = new ArrayList<>();
                Rate own = drain(backlog, messages -> {
                    broker.openSession(filter);
                    MqttFlood.publish(broker.port(), i -> TOPIC + "/" + device(i), messages);
                    long start = System.nanoTime();
                    broker.readSession(filter, messages.size());
                    peer.add(messages.size() * 1e9 / (System.nanoTime() - start));
                });
                double peerRate = median(peer, Double::doubleValue);
                String ratio = String.format(Locale.ROOT, "%.2f", own.eventsASecond() / peerRate);
                Report.row(
                        "MQTT, QoS 1",
                        backlog.messages(),
                        backlog.fields(),
                        own.eventsASecond(),
                        own.cpuMicros(),
                        peerRate,
                        ratio);
            }
            unsubscribe();
        }
    }

    private void amqp() throws Exception {
        try (var broker = PrivateBroker.single()) {
            var factory = new ConnectionFactory();
            factory.setHost(broker.host());
            factory.setPort(broker.port());
            try (var connection = factory.newConnection();
                    Channel channel = connection.createChannel()) {
                channel.queueDeclare(TOPIC, true, false, false, null);
                channel.confirmSelect();
                subscribe("amqp: {url: 'amqp://%s', queue: %s}".formatted(broker.address(), TOPIC));
                backlogs("AMQP", messages -> {
                    for (String message : messages) {
                        channel.basicPublish("", TOPIC, MessageProperties.PERSISTENT_BASIC, message.getBytes(UTF_8));
                    }
                    channel.waitForConfirmsOrDie();
                });
                unsubscribe();
            }
        }
    }

    private void kafka() throws Exception {
        // The broker runs in this process, and its routine warnings would land in the table.
        ((Logger) LoggerFactory.getLogger("org.apache.kafka")).setLevel(Level.ERROR);
        try (var broker = new KafkaBroker(FOLDER.resolve("kafka")).start()) {
            broker.createTopic(TOPIC, 1);
            subscribe("kafka: {url: 'kafka://%s', topic: %s}".formatted(broker.address(), TOPIC));
            backlogs("Kafka", messages -> broker.publish(TOPIC, null, "none", messages));
            unsubscribe();
        }
    }

    private void posts() throws Exception {
        site.create("/inputs/posted", INPUT.formatted(""));
        for (int records : List.of(1_000, 10_000)) {
            String json = records(records, USUAL_FIELDS).stream().collect(joining(",", "[", "]"));
            post("JSON", "application/json", json, records);
            post("CSV", "text/csv", table(records), records);
        }
    }

    private void post(String format, String contentType, String body, int records) throws Exception {
        Rate rate = median(() -> time(() -> records
                * new Load(Load.FLAT_OUT, POSTING)
                        .to("/inputs/posted/events", contentType)
                        .run(site, 2, post -> body)
                        .accepted()));
        report("Posts of " + format, records, USUAL_FIELDS, rate);
    }

    private void backlogs(String protocol, Publisher publisher) throws Exception {
        for (Backlog backlog : BACKLOGS) {
            report(protocol, backlog.messages(), backlog.fields(), drain(backlog, publisher));
        }
    }

    private Rate drain(Backlog backlog, Publisher publisher) throws Exception {
        List<String> messages = records(backlog.messages(), backlog.fields());
        return median(() -> {
            long wanted = stored() + messages.size();
            up.freeze();
            publisher.publish(messages);
            return time(() -> {
                up.thaw();
                // Asking for the decider's count this often would take a third of the process's time.
                site.deployment()
                        .await()
                        .pollInterval(Duration.ofMillis(20))
                        .until(this::stored, count -> count >= wanted);
                return messages.size();
            });
        });
    }

    private long stored() {
        return status().required("events").asLong();
    }

    private JsonNode status() {
        return Site.json(site.get("/inputs/fetched/status").expect(200).text());
    }

    /** The work says how many events it has sent on their way. */
    private Rate time(LongSupplier work) {
        double cpu = use.cpuSeconds();
        long start = System.nanoTime();
        long events = work.getAsLong();
        decided.await(events);
        return new Rate(events * 1e9 / (System.nanoTime() - start), (use.cpuSeconds() - cpu) * 1e6 / events);
    }

    /** The first round is a warm-up. */
    private static Rate median(Round round) throws Exception {
        List<Rate> rates = new ArrayList<>();
        while (rates.size() <= ROUNDS) {
            rates.add(round.run());
        }
        return median(rates, Rate::eventsASecond);
    }

    private static <T> T median(List<T> rounds, ToDoubleFunction<T> rate) {
        return rounds.stream()
                .skip(1)
                .sorted(Comparator.comparingDouble(rate))
                .toList()
                .get(ROUNDS / 2);
    }

    private static void report(String way, int records, int fields, Rate rate) {
        Report.row(way, records, fields, rate.eventsASecond(), rate.cpuMicros(), "", "");
    }

    private void subscribe(String from) {
        site.create("/inputs/fetched", INPUT.formatted(", from: {" + from + "}"));
        site.deployment()
                .await()
                .until(() -> status().required("state").asString().equals("connected"));
    }

    private void unsubscribe() {
        site.request("DELETE", "/inputs/fetched", "").expect(204);
    }

    private List<String> records(int count, int fields) {
        return IntStream.range(0, count)
                .mapToObj(i -> IntStream.range(0, fields)
                        .mapToObj(field -> "\"value" + field + "\":" + value())
                        .collect(joining(",", "{\"device\":\"" + device(i) + "\",", "}")))
                .toList();
    }

    private String table(int rows) {
        return IntStream.range(0, rows)
                .mapToObj(i ->
                        Stream.generate(this::value).limit(USUAL_FIELDS).collect(joining(",", device(i) + ",", "\n")))
                .collect(joining("", "device,value0,value1,value2,value3\n", ""));
    }

    private static String device(int record) {
        return "probe-" + record % 1000;
    }

    private String value() {
        return Double.toString(random.nextInt(900) / 10.0);
    }
}
