package io.meerkat.replication.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.messages.Position;
import io.meerkat.messages.Signal;
import io.meerkat.model.value.Json;
import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.MemoryBookmarks;
import io.meerkat.replication.testing.SimulatedSite;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OutboxTest {
    private final SimulatedSite site = new SimulatedSite(1);
    private final List<Integer> stored = new ArrayList<>();
    private Outbox outbox;
    private int flushed;

    @BeforeEach
    void startSender() {
        site.start("decider", parts -> {
            outbox = new Outbox(
                    parts.replica(),
                    parts.bus(),
                    parts.followers(),
                    Topic.SIGNALS,
                    header -> new Signal.Finals(header, "", List.of()));
        });
    }

    private Machine reader() {
        Machine machine = site.start("producer", parts -> {
            MemoryBookmarks disk = parts.machine().bookmarks();
            parts.follower("producer.signals", Topic.SIGNALS)
                    .from(() -> disk.load("place"))
                    .checkpoint(Duration.ofSeconds(1), place -> disk.save("place", place))
                    .on(Signal.Finals.class, (message, place) -> store(message))
                    .acknowledging(parts.replica(), () -> flushed = stored.size());
        });
        site.awaitReady();
        return machine;
    }

    private void store(Signal.Finals message) {
        message.finals().stream()
                .map(signal -> signal.position().index())
                .filter(number -> !stored.contains(number))
                .forEach(stored::add);
    }

    private void send(int number, String padding) {
        outbox.add(
                Json.MAPPER.writeValueAsBytes(new Signal.Final(new Position(0, 0, number), null, List.of(padding), 0)));
        site.world.runFor(100);
    }

    @Test
    void anItemIsKeptUntilAReaderHasFlushedIt() {
        send(0, "");
        site.world.runFor(30_000);
        assertThat(outbox.kept()).hasSize(1);

        reader();
        site.await("the receipt", () -> outbox.released() == 1);

        assertThat(flushed).isEqualTo(1);
        assertThat(site.broker.messages(Topic.SIGNALS, Signal.Finals.class)).hasSize(1);
    }

    @Test
    void anItemLostWithATailComesAgainAndNothingOvertakesIt() {
        Machine reader = reader();
        send(0, "");
        reader.life().freeze();
        send(1, "");
        site.broker.loseTail(Topic.SIGNALS, 100);
        send(2, "");
        reader.life().thaw();

        site.await("the receipts", () -> outbox.released() == 3);

        assertThat(stored).containsExactly(0, 1, 2);
    }

    @Test
    void norDoesAnythingOvertakeItAtAReaderThatWasDownMeanwhile() {
        Machine reader = reader();
        send(0, "");
        site.world.runFor(5_000);
        reader.life().kill();
        send(1, "");
        site.broker.loseTail(Topic.SIGNALS, 100);
        send(2, "");
        reader.start();

        site.await("the receipts", () -> outbox.released() == 3);

        assertThat(stored).containsExactly(0, 1, 2);
    }

    @Test
    void theLastItemComesAgainThoughNothingFollowsIt() {
        Machine reader = reader();
        reader.life().freeze();
        send(0, "");
        site.broker.loseTail(Topic.SIGNALS, 100);
        reader.life().thaw();

        site.await("the receipt", () -> outbox.released() == 1);

        assertThat(stored).containsExactly(0);
    }

    @Test
    void memoryIsBoundedWithNoReaderAndItIsFullOnlyWithNoBroker() {
        String megabyte = "x".repeat(1 << 20);
        IntStream.range(0, 12).forEach(number -> send(number, megabyte));
        assertThat(outbox.kept()).hasSizeLessThan(9);
        assertThat(outbox.isFull()).isFalse();

        site.broker.stop();
        IntStream.range(12, 21).forEach(number -> send(number, megabyte));
        assertThat(outbox.isFull()).isTrue();

        site.broker.start();
        reader();
        site.await("the receipts", () -> outbox.released() == 21);
        assertThat(stored).isEqualTo(IntStream.range(0, 21).boxed().toList());
    }
}
