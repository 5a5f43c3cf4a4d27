package io.meerkat.system.faults;

import static io.meerkat.system.deployment.Service.DECIDER;
import static io.meerkat.system.deployment.Service.RECEIVER;
import static io.meerkat.system.deployment.Site.event;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.meerkat.bus.testing.TestBroker;
import io.meerkat.service.testing.Response;
import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Instance;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** State that is damaged, wrong, or gone, and a disk that takes no more. */
final class StorageFaults {
    static final String GAPS = "meerkat_follower_gaps_total{follower=\"decider.engine\"}";
    static final String SYNCS = "meerkat_follower_syncs_total{follower=\"decider.engine\"}";
    private static final String DIVERGENCES = "meerkat_decider_divergences_total";

    private StorageFaults() {}

    static void corruptSnapshot(Trial trial) {
        trial.needs(1, 2, 1, 1);
        trial.load();
        Instance sound = trial.deployment.all(DECIDER).get(0);
        Instance damaged = trial.deployment.all(DECIDER).get(1);
        trial.deployment.awaitSaved(damaged.snapshot());

        trial.kill(damaged);
        List<Path> files = SnapshotFile.bothOf(damaged);
        files.forEach(SnapshotFile::flipABit);
        trial.replicas().start(List.of(damaged));

        assertThat(files)
                .allSatisfy(file -> assertThat(Path.of(file + ".damaged")).exists());
        assertThat(damaged.counter(SYNCS)).isPositive();
        trial.kill(sound);
        trial.awaitFlow();
        trial.finish();
    }

    /** One of three comes back with a sound snapshot that lacks an open run, and has to complete that run alone. */
    static void divergedDecider(Trial trial) {
        trial.needs(1, 3, 1, 1);
        List<Instance> majority = trial.deployment.all(DECIDER).subList(0, 2);
        Instance wrong = trial.deployment.all(DECIDER).get(2);
        var run = new LongRun(trial);
        trial.deployment.awaitSaved(wrong.snapshot());
        SnapshotFile before = SnapshotFile.read(wrong.snapshot());
        run.open();
        trial.deployment.awaitSaved(wrong.snapshot());
        Instance.kill(List.of(wrong));
        Path newest = SnapshotFile.bothOf(wrong).get(0);
        new SnapshotFile(SnapshotFile.read(newest).head(), before.state()).write(newest);
        trial.load();

        trial.startTiming();
        trial.replicas().start(List.of(wrong));
        trial.await().untilAsserted(() -> {
            assertThat(wrong.counter(DIVERGENCES)).as("divergences").isPositive();
            assertThat(wrong.counter(SYNCS)).as("repairs").isPositive();
        });
        trial.await()
                .untilAsserted(() -> assertThat(trial.members()
                                .filter(member -> member.has("digest")
                                        && member.required("state").asString().equals("ready"))
                                .map(member -> member.required("digest"))
                                .toList())
                        .hasSize(3)
                        .satisfies(digests -> assertThat(Set.copyOf(digests)).hasSize(1)));
        assertThat(majority)
                .allSatisfy(decider -> assertThat(decider.counter(DIVERGENCES)).isZero());

        trial.kill(majority);
        run.complete();
        trial.awaitFlow();
        trial.finish();
        run.assertMatchedOnce();
    }

    static void threeDayRun(Trial trial) {
        trial.needs(1, 2, 1, 1);
        List<Instance> founders = trial.deployment.all(DECIDER);
        var run = new LongRun(trial);
        run.open();
        trial.load();
        long startOfRun = trial.decidedOffset();
        trial.await()
                .alias("retention drops the start of the run")
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> oldestOffset(trial.replicas().broker()) > startOfRun);

        trial.startTiming();
        Instance newcomer = trial.replicas().add(DECIDER);
        assertThat(newcomer.dataDir()).doesNotExist();
        trial.replicas().start(List.of(newcomer));
        trial.kill(founders);
        run.complete();
        trial.awaitFlow();

        trial.finish();
        run.assertMatchedOnce();
        assertThat(newcomer.counter(SYNCS)).isPositive();
    }

    /** Asks the broker itself. */
    private static long oldestOffset(TestBroker broker) throws Exception {
        var factory = new ConnectionFactory();
        factory.setHost(broker.host());
        factory.setPort(broker.port());
        var oldest = new CompletableFuture<Long>();
        try (Connection connection = factory.newConnection();
                Channel channel = connection.createChannel()) {
            channel.basicQos(1);
            channel.basicConsume(
                    BrokerFaults.LOG,
                    false,
                    Map.of("x-stream-offset", "first"),
                    (tag, message) -> oldest.complete(
                            (Long) message.getProperties().getHeaders().get("x-stream-offset")),
                    tag -> {});
            return oldest.get(Deployment.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        }
    }

    static void fullDisk(Trial trial) {
        trial.needs(2, 1, 1, 1);
        trial.load();
        Instance full = trial.deployment.first(RECEIVER);

        trial.startTiming();
        full.fillDisk();
        try {
            List<Response> refusals = trial.await().until(() -> refusalsBy(full, trial), seen -> !seen.isEmpty());
            assertThat(refusals.get(0).expect(503).header("Retry-After")).containsOnlyDigits();
            assertThat(refusals.get(0).detail()).contains("spool");
            // Without room, even a change that comes from the log cannot be stored.
            trial.deployment
                    .all(RECEIVER)
                    .get(1)
                    .send("PUT", "/api/v1/inputs/" + trial.name, "{type: a, source: b}", Deployment.PATIENCE)
                    .expect(201);
            trial.awaitEvents(6);
            full.get("/actuator/health/readiness").expect(503);
            assertThat(refusalsBy(full, trial)).allMatch(refusal -> refusal.status() == 503);
        } finally {
            full.freeDisk();
        }
        long freedAt = System.nanoTime();
        trial.deployment.awaitReady(List.of(full));
        trial.await()
                .alias("it accepts events again")
                .until(() -> trial.sensors().accepted().stream()
                        .anyMatch(event -> event.receiver().equals(full) && event.at() > freedAt));
        trial.await()
                .untilAsserted(() -> full.get("/api/v1/inputs/" + trial.name).expect(200));
        trial.awaitFlow();
        trial.finish();
    }

    private static List<Response> refusalsBy(Instance receiver, Trial trial) {
        return trial.sensors().failuresAt(receiver).stream()
                .flatMap(failure -> failure.response().stream())
                .toList();
    }
}
