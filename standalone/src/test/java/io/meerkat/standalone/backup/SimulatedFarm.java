package io.meerkat.standalone.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.Caller;
import io.meerkat.decider.deciding.Decider;
import io.meerkat.formats.definition.DefinitionFiles;
import io.meerkat.forwarder.Forwarder;
import io.meerkat.forwarder.retention.Retention;
import io.meerkat.forwarder.sinks.SinkSettings;
import io.meerkat.forwarder.testing.MemoryStore;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.producer.testing.SimulatedProducer;
import io.meerkat.receiver.appending.BackPressure;
import io.meerkat.receiver.appending.LogAppender;
import io.meerkat.receiver.appending.ReceiverSettings;
import io.meerkat.receiver.appending.Submission;
import io.meerkat.replication.backup.Backups;
import io.meerkat.replication.backup.Restore;
import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.SimulatedSite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.springframework.util.unit.DataSize;

/** Two replicas each of four services on a simulated site. The clustering service needs Spring, and is left out. */
final class SimulatedFarm implements AutoCloseable {
    final SimulatedSite site;

    /** Each as the last word of its address, the rule and the key. */
    final List<String> calls = new ArrayList<>();

    /** Whether calls are left unanswered. */
    boolean hanging;

    private Path restore;
    private LogAppender receiver;
    private Backups backups;

    SimulatedFarm(long seed) {
        site = new SimulatedSite(seed);
    }

    /** On empty disks. The backup may be null. */
    void start(Path backup) {
        restore = backup;
        if (site.machines().isEmpty()) {
            for (int i = 0; i < 2; i++) {
                add("receiver", this::receiver);
                add("decider", this::decider);
                add("producer", parts -> SimulatedProducer.assemble(parts, caller(parts)));
                add("forwarder", this::forwarder);
            }
        } else {
            site.machines().forEach(Machine::wipe);
            site.machines().forEach(Machine::start);
        }
        site.awaitReady();
    }

    void define(String yaml) {
        DefinitionFiles.read("farm.yaml", yaml.getBytes(UTF_8))
                .forEach(one -> site.publish(Topic.LOG, LogRecord.DefinitionChange.put(one.name(), one)));
        site.world.runFor(5_000);
    }

    void post(String type, String source) {
        var submission = new Submission(true);
        submission.add(new Reading(null, type, source, null, Fields.of(Map.of())));
        CompletableFuture<Void> accepted = receiver.submit(submission);
        site.await("the event to be accepted", accepted::isDone);
        accepted.join();
    }

    /** Runs {@code meanwhile} again and again while the backup is under way. */
    Path backUp(Path file, Runnable meanwhile) throws IOException {
        try (Backups.Backup backup = backups.take(Set.of("clustering"), 0)) {
            for (int turn = 0; turn < 100 && !backup.file().isDone(); turn++) {
                meanwhile.run();
            }
            site.await("the backup", backup.file()::isDone);
            return Files.write(file, Files.readAllBytes(backup.file().join()));
        }
    }

    /** The calls since this was last asked, once that much more time has passed. */
    List<String> callsAfter(Duration time) {
        site.world.runFor(time.toMillis());
        assertThat(site.faults()).isEmpty();
        List<String> made = List.copyOf(calls);
        calls.clear();
        return made;
    }

    private void add(String service, Consumer<Machine.Parts> assemble) {
        site.start(service, assemble.andThen(parts -> {
            var unused = new Restore(restore, parts.folder(), parts.followers(), parts.replica());
        }));
    }

    private void receiver(Machine.Parts parts) {
        parts.definitions(Kind.INPUT);
        DataSize room = DataSize.ofMegabytes(16);
        receiver = new LogAppender(
                parts.life(),
                parts.followers(),
                parts.replica(),
                parts.bus(),
                parts.folder().resolve("spool"),
                new ReceiverSettings(Duration.ofSeconds(1), room, room, true),
                new BackPressure(parts.replica(), parts.followers(), Long.MAX_VALUE),
                parts.meters());
    }

    private void decider(Machine.Parts parts) {
        var unused = new Decider(
                new Decider.Options(parts.folder(), Duration.ofMinutes(1), Decider.version()),
                parts.replica(),
                parts.bus(),
                parts.followers(),
                parts.definitions(Kind.RULE),
                parts.meters());
        backups =
                new Backups("farm", parts.folder().resolve("backup"), parts.followers(), parts.replica(), parts.bus());
    }

    private void forwarder(Machine.Parts parts) {
        var forwarder = new Forwarder(
                parts.followers(),
                parts.replica(),
                parts.bus(),
                parts.definitions(Kind.SINK),
                parts.machine().kept(MemoryStore.class, MemoryStore::new),
                caller(parts),
                new SinkSettings(Duration.ofSeconds(1), Duration.ofSeconds(2), Duration.ZERO),
                new Retention.Settings(Duration.ofDays(30)));
        parts.life().after(0, forwarder::start);
    }

    private Caller caller(Machine.Parts parts) {
        return (call, composite, key) -> {
            String target = call.toString().replaceFirst("(?s).*?//simulated/(\\w+).*", "$1");
            calls.add(target + " " + composite.rule() + " " + composite.key());
            var result = new CompletableFuture<CallResult>();
            if (!hanging) {
                parts.life().after(5, () -> result.complete(CallResult.answered(200)));
            }
            return result;
        };
    }

    @Override
    public void close() {
        site.close();
    }
}
