package io.meerkat.clustering;

import static io.meerkat.clustering.Roads.WALL;
import static io.meerkat.clustering.Roads.readings;
import static io.meerkat.host.testing.Waiting.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Bookmark;
import io.meerkat.bus.Bus;
import io.meerkat.bus.Delivery;
import io.meerkat.bus.Gap;
import io.meerkat.bus.Topic;
import io.meerkat.bus.embedded.EmbeddedBus;
import io.meerkat.clustering.learners.CurrentThresholds;
import io.meerkat.clustering.learners.Instruction;
import io.meerkat.clustering.learners.Learners;
import io.meerkat.connectors.testing.mqtt.Mosquitto;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.History;
import io.meerkat.messages.LogRecord.ModelCommand.Target;
import io.meerkat.messages.LogRecord.ModelCommand.Verb;
import io.meerkat.messages.LogRecord.Tick;
import io.meerkat.messages.Message;
import io.meerkat.messages.Stamp;
import io.meerkat.messages.Wire;
import io.meerkat.replication.following.Follower;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Publisher;
import io.meerkat.service.Launcher;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** Two real services on one bus, each with its own folder. */
class ReplicasTest {
    private static final int SEGMENT_BYTES = 64 << 10;

    private final List<String> published = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    @Test
    void aReplicaThatJoinsEmptyAnswersAlikeAndCarriesOnWhereTheHolderStopped() throws IOException {
        try (Mosquitto mosquitto = new Mosquitto(folder.resolve("mosquitto")).start();
                Bus bus = EmbeddedBus.open(
                        folder.resolve("bus"), new EmbeddedBus.Options(SEGMENT_BYTES, 4 * SEGMENT_BYTES, false));
                ConfigurableApplicationContext first = start("first", bus)) {
            var log = new Publisher(bus);
            Learners holder = first.getBean(Learners.class);
            String mqtt = "'mqtt':{'url':'" + mosquitto.url() + "','topic':'now/{key}','subscribe':'set/{key}'}";
            log.publishAndConfirm(
                    Topic.LOG,
                    DefinitionChange.put(
                            "r1", Roads.definition("road", "'method':'paper','refitEvery':'never'," + mqtt)));
            holder.learnFrom("road", readings("road", "a", 0, 100, 20, 100), WALL);
            holder.instruct("road", pin("b", 35));
            for (int i = 0; i < 20; i++) {
                log.publishAndConfirm(
                        Topic.LOG, new History("filler", "other", readings("other", "a", 0, 3_000, 20, 100)));
                holder.awaitDefinitions();
            }
            assertThat(oldestRecord(bus))
                    .as("retention has dropped all that was learned")
                    .extracting("id")
                    .isEqualTo("filler");

            try (ConfigurableApplicationContext second = start("second", bus)) {
                Learners joiner = second.getBean(Learners.class);
                assertThat(joiner.definition("road").name()).isEqualTo("road");
                assertThat(all(joiner)).hasSize(2).isEqualTo(all(holder));

                assertThat(joiner.instruct("road", pin("b", 30)))
                        .extracting(CurrentThresholds::inForce)
                        .containsExactly(Map.of("speed", 30.0));

                assertThat(mosquitto.firstMessages("now/+", 2)).containsOnlyKeys("now/a", "now/b");

                // These readings call for a fit at a time when nobody holds the lease.
                first.close();
                var stamp = new Stamp("receiver", WALL, 0, List.of());
                log.publishAndConfirm(Topic.LOG, new EventBatch(stamp, 0, readings("road", "a", 100, 9, 65, 65), true));
                log.publishAndConfirm(Topic.LOG, new Tick(new Stamp("receiver", WALL + 60_000, 60_000, List.of())));
                joiner.instruct(
                        "road", new Instruction(Verb.UNPIN, List.of(new Target("b", null, Map.of(), null)), null));

                assertThat(all(joiner))
                        .extracting(
                                CurrentThresholds::key,
                                current -> current.version().thresholds().equals(current.inForce()))
                        .containsExactly(tuple("a", true), tuple("b", true));
                assertThat(all(joiner).get(0).fit().samples()).isEqualTo(108);
                // A stalled machine may move the lease sooner, so only the last two must be the second's.
                assertThat(published).endsWith("second a 2", "second b 3");
                assertThat(published)
                        .map(update -> update.replaceFirst("\\w+ ", ""))
                        .containsExactly("a 1", "b 1", "b 2", "a 2", "b 3");

                mosquitto.publish("set/c", "{\"thresholds\":{\"speed\":25}}", false);
                assertThat(mosquitto.firstMessages("now/c", 1).get("now/c")).contains("\"speed\":25");
                assertThat(mosquitto.firstMessages("now/a", 1).get("now/a")).contains("\"version\":2");
                assertThat(mosquitto.firstMessages("now/b", 1).get("now/b")).contains("\"version\":3");
            }
        }
    }

    @Test
    void aReplicaThatHasLearnedOtherThresholdsCopiesTheHolders() throws IOException {
        try (Bus bus = EmbeddedBus.open(
                        folder.resolve("bus"), new EmbeddedBus.Options(SEGMENT_BYTES, 4 * SEGMENT_BYTES, false));
                ConfigurableApplicationContext first = start("first", bus)) {
            Learners holder = first.getBean(Learners.class);
            new Publisher(bus).publishAndConfirm(Topic.LOG, DefinitionChange.put("r1", Roads.definition("road", "")));
            holder.instruct("road", pin("a", 20));

            try (ConfigurableApplicationContext second = start("second", misreadingPins(bus))) {
                Learners other = second.getBean(Learners.class);
                Follower follower = second.getBean(Followers.class).all().stream()
                        .filter(each -> each.name().equals("clustering.learners"))
                        .findFirst()
                        .orElseThrow();
                long syncs = follower.status().syncs();
                other.instruct("road", pin("a", 25));
                assertThat(follower.status().syncs()).isEqualTo(syncs);

                holder.instruct("road", pin("a", 35.5));

                await().atMost(PATIENCE).until(() -> follower.status().syncs() > syncs);
                await().atMost(PATIENCE).until(follower::isFollowing);
                assertThat(all(other)).isEqualTo(all(holder));
                assertThat(all(other).get(0).version().thresholds()).containsEntry("speed", 35.5);
            }
        }
    }

    /** Stands for another release, which makes something else of the same record: a pin of 35.5 is read as 36.5. */
    private static Bus misreadingPins(Bus bus) {
        return proxy(Bus.class, (unused, method, arguments) -> {
            if (method.getName().equals("subscribe") && arguments[2] instanceof Bus.Listener listener) {
                arguments[2] = proxy(
                        Bus.Listener.class,
                        (alsoUnused, event, given) -> event.invoke(
                                listener, given[0] instanceof Delivery delivery ? misread(delivery) : given[0]));
            }
            return method.invoke(bus, arguments);
        });
    }

    private static Delivery misread(Delivery delivery) {
        if (!(Wire.decode(delivery.body()) instanceof LogRecord.ModelCommand)) {
            return delivery;
        }
        byte[] body =
                new String(delivery.body(), UTF_8).replace(":35.5", ":36.5").getBytes(UTF_8);
        return proxy(
                Delivery.class,
                (unused, method, arguments) ->
                        method.getName().equals("body") ? body : method.invoke(delivery, arguments));
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private ConfigurableApplicationContext start(String name, Bus bus) {
        ConfigurableApplicationContext context = Launcher.service("clustering", 0, ClusteringService.class)
                .on(bus)
                .with("meerkat.data-dir", folder.resolve(name).toString())
                .start();
        context.getBean(Learners.class)
                .onUpdate(version -> published.add(name + " " + version.key() + " " + version.version()));
        await().atMost(PATIENCE)
                .until(() -> context.getBean(Followers.class).all().stream().allMatch(Follower::isCaughtUp));
        return context;
    }

    private static Instruction pin(String key, double speed) {
        return new Instruction(Verb.PIN, List.of(new Target(key, null, Map.of("speed", speed), null)), null);
    }

    private static List<CurrentThresholds> all(Learners learners) {
        return learners.current("road", (key, context) -> true);
    }

    private static Message oldestRecord(Bus bus) {
        var oldest = new CompletableFuture<Message>();
        Bus.Subscription reader = bus.subscribe(Topic.LOG, Bookmark.START, new Bus.Listener() {
            @Override
            public void onDelivery(Delivery delivery) {
                if (Wire.decode(delivery.body()) instanceof LogRecord record) {
                    oldest.complete(record);
                }
            }

            @Override
            public void onGap(Gap gap) {}
        });
        try (reader) {
            return oldest.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
        }
    }
}
