package io.meerkat.decider.deciding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Bus;
import io.meerkat.bus.Topic;
import io.meerkat.bus.embedded.EmbeddedBus;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.host.Host;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Position;
import io.meerkat.messages.Signal;
import io.meerkat.messages.Stamp;
import io.meerkat.messages.Wire;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.definitions.Definitions;
import io.meerkat.replication.following.Followers;
import io.meerkat.replication.following.Publisher;
import io.meerkat.replication.testing.MemoryBookmarks;
import io.meerkat.replication.testing.MemoryDefinitions;
import io.meerkat.replication.testing.World;
import io.meerkat.service.testing.PassingBus;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One record whose FINALs are twice what the outbox holds. The decider waits in it, so these need real threads. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BackPressureTest {
    private static final int EVENTS = 100;
    private static final int RULES = 4;
    private static final int ROOM_FOR = (8 << 20) / 40_000;
    private static final Duration FOR_EVER = Duration.ofDays(1);

    private final Map<Position, String> published = new ConcurrentHashMap<>();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private volatile boolean refusing = true;

    @TempDir
    Path folder;

    private Bus bus;
    private Followers followers;
    private Decider decider;

    /** A broker that gives the log, but can refuse FINALs. */
    private final class Choked extends PassingBus {
        Choked() {
            super(EmbeddedBus.open(folder.resolve("bus")));
        }

        @Override
        public CompletableFuture<Void> publish(Topic topic, byte[] body) {
            if (topic == Topic.SIGNALS && refusing) {
                return CompletableFuture.failedFuture(new IOException("refused"));
            }
            if (topic == Topic.SIGNALS && Wire.decode(body) instanceof Signal.Finals message) {
                message.finals()
                        .forEach(each -> published.merge(
                                each.position(),
                                each.composite().id(),
                                (first, again) -> first.equals(again) ? first : "differs"));
            }
            return super.publish(topic, body);
        }
    }

    @BeforeEach
    void writeTheLog() {
        bus = new Choked();
        var publisher = new Publisher(bus);
        for (int i = 0; i < RULES; i++) {
            Object rule = Json.parse("""
                    {"kind": "rule", "name": "r%d", "pattern": [{"name": "a", "type": "t"}]}""".formatted(i));
            publisher.publishAndConfirm(Topic.LOG, LogRecord.DefinitionChange.put("r" + i, Definition.parse(rule)));
        }
        var reading = new Reading(null, "t", "s", null, Fields.of(Map.of("bulk", "x".repeat(40_000))));
        var stamp = new Stamp("receiver", World.EPOCH, 0, List.of());
        publisher.publishAndConfirm(
                Topic.LOG, new LogRecord.EventBatch(stamp, 0, Collections.nCopies(EVENTS, reading), true));
    }

    @AfterEach
    void stop() {
        followers.stop();
        bus.close();
    }

    @Test
    void aRecordWaitsForRoomAndThenGoesOn() {
        start(FOR_EVER);
        awaitAFullOutbox();
        assertThat(finalsMade()).isLessThanOrEqualTo(ROOM_FOR + 1);

        refusing = false;

        assertEachIsPublishedAndCountedOnce();
        assertThat(finalsMade()).isEqualTo(RULES * EVENTS);
    }

    @Test
    void aRecordThatWaitsTooLongIsUndoneAndAppliedAgain() {
        start(Duration.ofSeconds(1));
        await().atMost(Duration.ofMinutes(2))
                .until(() -> meters.counter("meerkat.follower.failures", "follower", Decider.FOLLOWER)
                                .count()
                        > 0);
        await().atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .until(() -> decider.inspect(engine -> engine.status("r0").isEmpty()));

        refusing = false;

        assertEachIsPublishedAndCountedOnce();
    }

    @Test
    void aDeciderThatWaitsCanStopAndLosesNothing() {
        start(FOR_EVER);
        awaitAFullOutbox();

        followers.stop();
        refusing = false;
        start(FOR_EVER);

        assertEachIsPublishedAndCountedOnce();
    }

    @Test
    void aQuarterOfTheRetentionBringsOnASnapshot() {
        refusing = false;
        var options = new Decider.Options(folder.resolve("decider"), FOR_EVER, "1");
        long logged = EVENTS * 40_000L;

        start(options.within(4 * logged));

        await().atMost(Duration.ofMinutes(2)).ignoreExceptions().until(() -> {
            try (var files = Files.list(options.folder())) {
                return files.findAny().isPresent();
            }
        });
    }

    private void start(Duration patience) {
        start(new Decider.Options(folder.resolve("decider"), FOR_EVER, Long.MAX_VALUE, "1", patience));
    }

    private void start(Decider.Options options) {
        var replica = new Replica(Host.SYSTEM, bus, "decider", List.of("decider"), true);
        var bookmarks = new MemoryBookmarks();
        followers = new Followers(replica, bus, folder.resolve("sync"), meters);
        var definitions = new Definitions(
                new MemoryDefinitions("decider", bookmarks), Set.of(Kind.RULE), new Publisher(bus), followers);

        decider = new Decider(options, replica, bus, followers, definitions, meters);
        followers.start();
    }

    private void awaitAFullOutbox() {
        await().atMost(Duration.ofMinutes(2)).until(() -> finalsMade() >= ROOM_FOR - 10);
    }

    private long finalsMade() {
        return (long) meters.counter("meerkat.decider.finals").count();
    }

    private void assertEachIsPublishedAndCountedOnce() {
        await().atMost(Duration.ofMinutes(2)).until(() -> published.size() >= RULES * EVENTS);
        assertThat(published.values())
                .hasSize(RULES * EVENTS)
                .doesNotHaveDuplicates()
                .doesNotContain("differs");
        await().atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .until(() -> decider.inspect(engine ->
                                engine.status("r0").orElseThrow().counts().get(RuleCounts.Of.FIRED))
                        == EVENTS);
    }
}
