package io.meerkat.sequencer;

import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.Spooled;
import io.meerkat.messages.LogRecord.Stamped;
import io.meerkat.messages.LogRecord.Tick;
import io.meerkat.messages.Stamp;
import io.meerkat.model.Times;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Scripted receivers that share a true time, and a sequencer that reads what they write. */
final class Senders {
    static final long START = Times.parse("2026-01-05T10:00:00Z");

    final List<Stamped> log = new ArrayList<>();
    final List<Release> releases = new ArrayList<>();
    private final Sequencer sequencer = new Sequencer();
    private int sessions;
    long now;

    final class Sender {
        final String id = "life-" + sessions++;
        final List<String> succeeds = new ArrayList<>();
        long bornAt = now;
        long skew;
        Map<String, String> rejecting = Map.of();
        private long sequence;

        Stamp stamp() {
            return new Stamp(id, START + now + skew, now - bornAt, List.of(), List.of(), rejecting, null);
        }

        EventBatch accept(String source) {
            return accept(new Reading(null, "t", source, null, Fields.EMPTY));
        }

        EventBatch accept(Reading reading) {
            return new EventBatch(stamp(), sequence++, List.of(reading), true);
        }

        EventBatch spooledTick() {
            return new EventBatch(stamp(), sequence, List.of(), true);
        }

        void sends(String source) {
            write(accept(source));
        }

        void drains(boolean more, List<EventBatch> batches) {
            write(new Spooled(stamp(), List.copyOf(succeeds), false, more, 0, List.copyOf(batches)));
        }

        Sender successor() {
            Sender next = new Sender();
            next.skew = skew;
            next.succeeds.addAll(succeeds);
            next.succeeds.add(id);
            return next;
        }
    }

    Sender open(long skew) {
        Sender sender = new Sender();
        sender.skew = skew;
        sender.drains(false, List.of());
        return sender;
    }

    void write(Stamped record) {
        log.add(record);
        releases.addAll(sequencer.apply(record));
    }

    void tick(int seconds, Sender... senders) {
        for (int i = 0; i < seconds; i++) {
            now += 1_000;
            for (Sender sender : senders) {
                write(new Tick(sender.stamp()));
            }
        }
    }

    Release last() {
        return releases.get(releases.size() - 1);
    }

    List<Release> withEvents() {
        return releases.stream().filter(release -> release.batch() != null).toList();
    }

    List<String> sources() {
        return withEvents().stream()
                .map(release -> release.batch().readings().get(0).source())
                .toList();
    }

    /** The releases of a sequencer that is saved and restored before every record. */
    List<Release> releasesAcrossRestores() {
        List<Release> all = new ArrayList<>();
        Sequencer current = new Sequencer();
        try {
            for (Stamped record : log) {
                var bytes = new ByteArrayOutputStream();
                current.writeTo(new DataOutputStream(bytes));
                current = new Sequencer();
                current.readFrom(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())));
                all.addAll(current.apply(record));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return all;
    }
}
