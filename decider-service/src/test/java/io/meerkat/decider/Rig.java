package io.meerkat.decider;

import static org.awaitility.Awaitility.await;

import io.meerkat.bus.Topic;
import io.meerkat.host.testing.Waiting;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Signal;
import io.meerkat.messages.Stamp;
import io.meerkat.model.Times;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.service.testing.RunningService;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A decider on the embedded bus, with the test playing the receiver. */
record Rig(RunningService decider, AtomicLong sequence) implements AutoCloseable {
    static final long START = Times.parse("2026-01-05T10:00:00Z");

    static Rig in(Path folder, Map<String, ?> properties) {
        return new Rig(RunningService.start(folder, properties, DeciderService.class), new AtomicLong());
    }

    void receives(String type, String source, Map<String, ?> data) {
        receives(List.of(new Reading(null, type, source, null, Fields.of(data))));
    }

    void receives(List<Reading> readings) {
        Stamp stamp = new Stamp("receiver", START, 0, List.of());
        decider.publish(
                Topic.LOG, new LogRecord.EventBatch(stamp, sequence.getAndAdd(readings.size()), readings, true));
    }

    /** Waits until the signals hold at least this many of the rule's FINALs, and returns them all. */
    List<Signal.Final> finals(String rule, int count) {
        return await().atMost(Waiting.PATIENCE)
                .until(
                        () -> decider.messages(Topic.SIGNALS, Signal.Finals.class).stream()
                                .flatMap(batch -> batch.finals().stream())
                                .filter(signal -> signal.composite().rule().equals(rule))
                                .toList(),
                        found -> found.size() >= count);
    }

    @Override
    public void close() {
        decider.close();
    }
}
