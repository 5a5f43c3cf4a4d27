package io.meerkat.engine.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.Engine;
import io.meerkat.engine.testing.Site;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The snapshots of two shards and their overview in the middle of a move, and the reports that were on their way. */
class StoredShardsTest {
    private static final Path RELEASES = Path.of("src/test/resources/shards");

    private final Fleet fleet = new Fleet(
            "name: silent, type: temperature, silentFor: 2m, actions: [check]",
            "name: warm, type: temperature, when: celsius > 8, clear: celsius < 6, actions: [pump-on], onClear: [pump-off]");
    private final Fleet.Member overview = fleet.overview();
    private final Fleet.Member a = fleet.shard("a");
    private final Fleet.Member b = fleet.shard("b");

    /** With -Drelease=VERSION, it keeps what it has written, for later releases to open. */
    @Test
    void theMoveIsFinishedFromWhatThisReleaseWrites(@TempDir Path temporary) throws IOException {
        String release = System.getProperty("release");
        Path folder = release == null ? temporary : Files.createDirectory(RELEASES.resolve(release));
        beginTheMove();
        for (Fleet.Member member : fleet.members) {
            Files.write(folder.resolve(member.name + ".snapshot"), Site.snapshot(member.engine));
            Files.write(
                    folder.resolve(member.name + ".jsonl"),
                    member.queue.stream().map(Json::write).toList());
        }

        finishTheMoveFrom(folder);
    }

    @ParameterizedTest
    @ValueSource(strings = "0.2.0")
    void theMoveIsFinishedFromWhatAnEarlierReleaseWrote(String release) throws IOException {
        // This only brings the fleet's clock to the time of the snapshots.
        beginTheMove();

        finishTheMoveFrom(RELEASES.resolve(release));
    }

    private void beginTheMove() {
        fleet.waits("3s");
        a.hears("dead", "celsius: 4");
        fleet.keepsHearing(a, "f1", "celsius: 12", "20s");
        b.cutOff = true;
        overview.applies(new LogRecord.Mute("1", "warm", "f2", 3_600_000));
        b.hears("f1", "celsius: 7");
        b.cutOff = false;
        fleet.waits("1s");
        b.cutOff = true;
        overview.applies(new LogRecord.Mute("2", "warm", "f3", 3_600_000));
        fleet.waits("2s");
        assertThat(List.of(a.active(), b.active())).allMatch(List::isEmpty);
    }

    private void finishTheMoveFrom(Path folder) throws IOException {
        for (Fleet.Member member : fleet.members) {
            try (InputStream in = Files.newInputStream(folder.resolve(member.name + ".snapshot"))) {
                member.engine = Engine.restore(in);
            }
            member.queue.clear();
            Files.readAllLines(folder.resolve(member.name + ".jsonl"))
                    .forEach(report -> member.queue.add(Json.MAPPER.readValue(report, CompositeEvent.class)));
            member.cutOff = false;
        }
        fleet.waits("1s");
        for (int i = 0; i < 15; i++) {
            b.hears("f2", "celsius: 12");
            b.hears("f3", "celsius: 12");
            fleet.keepsHearing(b, "f1", "celsius: 4", "10s");
        }

        assertThat(fleet.actions()).containsExactly("a: pump-on f1", "b: pump-off f1", "a: check dead");
        assertThat(overview.active()).containsExactly("silent dead");
    }
}
