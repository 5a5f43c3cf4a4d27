package io.meerkat.receiver.appending;

import io.meerkat.bus.Topic;
import io.meerkat.messages.LogRecord.Stamped;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.replication.cluster.Replica;
import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.SimulatedSite;
import io.meerkat.sequencer.Release;
import io.meerkat.sequencer.Sequencer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.util.unit.DataSize;

/** Real receivers on a simulated site. */
final class Receivers implements AutoCloseable {
    final SimulatedSite site;

    /** The sources of the events that were answered with 202. */
    final List<String> accepted = new ArrayList<>();

    boolean alone;
    DataSize queueSize = DataSize.ofMegabytes(32);
    DataSize spoolSize = DataSize.ofMegabytes(256);
    DataSize retention = DataSize.ofGigabytes(1);
    Function<Machine.Parts, Path> folder = parts -> parts.folder().resolve("spool");

    private final Map<Machine, LogAppender> clocks = new HashMap<>();

    Receivers(long seed) {
        site = new SimulatedSite(seed);
    }

    Machine start() {
        return site.start("receiver", parts -> {
            var settings = new ReceiverSettings(Duration.ofSeconds(1), queueSize, spoolSize, true);
            var backPressure = new BackPressure(parts.replica(), parts.followers(), retention.toBytes());
            clocks.put(
                    parts.machine(),
                    new LogAppender(
                            parts.life(),
                            parts.followers(),
                            alone
                                    ? new Replica(parts.life(), parts.bus(), "alone", List.of("receiver"), true)
                                    : parts.replica(),
                            parts.bus(),
                            folder.apply(parts),
                            settings,
                            backPressure,
                            parts.meters()));
            parts.followers().all().stream().limit(1).forEach(log -> log.watch(backPressure::onLogged));
        });
    }

    LogAppender clock(Machine machine) {
        return clocks.get(machine);
    }

    void pass(long millis) {
        site.world.runFor(millis);
    }

    CompletableFuture<Void> post(Machine machine, String source) {
        return post(machine, true, new Reading(null, "water", source, null, Fields.EMPTY));
    }

    CompletableFuture<Void> post(Machine machine, String source, int padding) {
        return post(
                machine, true, new Reading(null, "water", source, null, Fields.of(Map.of("p", "x".repeat(padding)))));
    }

    CompletableFuture<Void> post(Machine machine, boolean actions, Reading reading) {
        var submission = new Submission(actions);
        submission.add(reading);
        return clock(machine).submit(submission).thenRun(() -> accepted.add(reading.source()));
    }

    <M extends Stamped> List<M> log(Class<M> type) {
        return site.broker.messages(Topic.LOG, type);
    }

    /** What a reader that starts now makes of the log. */
    List<Release> releases() {
        var sequencer = new Sequencer();
        return log(Stamped.class).stream()
                .flatMap(record -> sequencer.apply(record).stream())
                .toList();
    }

    List<String> decided() {
        return releases().stream()
                .filter(release -> release.batch() != null)
                .flatMap(release -> release.batch().events().stream())
                .map(Event::source)
                .toList();
    }

    @Override
    public void close() {
        site.close();
    }
}
