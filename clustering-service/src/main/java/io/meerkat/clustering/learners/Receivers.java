package io.meerkat.clustering.learners;

import io.meerkat.model.event.Event;
import io.meerkat.model.message.LogRecord.EventBatch;
import io.meerkat.model.message.Stamp;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The log's time, which runs by the receivers' monotonic clocks alone, and how far each receiver's events have come. */
final class Receivers {
    /** Every start of a receiver is a new one, so the longest silent are forgotten. */
    private static final int REMEMBERED = 1_000;

    private final Map<String, Receiver> byId = new LinkedHashMap<>();
    private long now;

    /** {@code offset} turns its elapsed time into the log's. */
    private record Receiver(long offset, long nextSequence) {}

    /** Moves the log's time to the stamp, never backwards, and returns it. */
    long advance(Stamp stamp) {
        return advance(stamp, Long.MIN_VALUE);
    }

    /** Moves the time, and gives those of the batch's events that its receiver has not sent before. */
    List<Event> accept(EventBatch batch) {
        Receiver known = byId.get(batch.stamp().receiver());
        advance(batch.stamp(), batch.firstSequence() + batch.readings().size());
        return batch.events().stream()
                .filter(event -> known == null || event.sequence() >= known.nextSequence())
                .toList();
    }

    long now() {
        return now;
    }

    private long advance(Stamp stamp, long nextSequence) {
        Receiver known = byId.remove(stamp.receiver());
        Receiver receiver = known == null
                ? new Receiver(now - stamp.elapsed(), nextSequence)
                : new Receiver(known.offset(), Math.max(known.nextSequence(), nextSequence));
        byId.put(stamp.receiver(), receiver);
        if (byId.size() > REMEMBERED) {
            byId.remove(byId.keySet().iterator().next());
        }
        now = Math.max(now, stamp.elapsed() + receiver.offset());
        return now;
    }

    void writeTo(DataOutputStream out) throws IOException {
        out.writeLong(now);
        out.writeInt(byId.size());
        for (Map.Entry<String, Receiver> entry : byId.entrySet()) {
            out.writeUTF(entry.getKey());
            out.writeLong(entry.getValue().offset());
            out.writeLong(entry.getValue().nextSequence());
        }
    }

    void readFrom(DataInputStream in) throws IOException {
        now = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            byId.put(in.readUTF(), new Receiver(in.readLong(), in.readLong()));
        }
    }
}
