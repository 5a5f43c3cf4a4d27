package io.meerkat.sequencer;

import io.meerkat.messages.LogRecord.Stamped;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** Batches and ticks that wait, in order of acceptance, until no receiver can have an earlier one to send. */
final class ReorderBuffer {
    /**
     * The longest that the buffer waits without releasing anything. It is longer than the wait for a silent receiver,
     * so it matters only if a receiver keeps sending and never gets through its backlog.
     */
    private static final long STUCK_AFTER = 2 * SiteTime.GRACE;

    /** A batch or a tick, at the log's time of its acceptance. */
    record Placed(long time, Stamped record, boolean spooled) {}

    private record Held(Placed placed, long arrival, long weight) {
        static final Comparator<Held> ORDER =
                Comparator.<Held>comparingLong(held -> held.placed().time()).thenComparingLong(Held::arrival);
    }

    private final PriorityQueue<Held> queue = new PriorityQueue<>(Held.ORDER);
    private boolean on;
    private long arrivals;
    private long weight;

    /** It ends when every receiver has sent all that it accepted up to this time. */
    private long until;

    /** When it began or last released anything, in listened time. */
    private long movedAt;

    boolean isOn() {
        return on;
    }

    void begin(long until, long listened) {
        this.on = true;
        this.until = until;
        this.movedAt = listened;
    }

    void add(Placed placed) {
        hold(new Held(placed, arrivals++, HeldRecordCodec.weigh(placed.record())));
    }

    /**
     * Releases what is safe, and past the bound the oldest of the rest.
     *
     * @param frontier the lowest of the receivers that are waited for
     * @param moreToCome whether any of them is known to owe the log something
     */
    void release(long frontier, boolean moreToCome, long listened, Consumer<Placed> next) {
        on = (moreToCome || frontier < until) && listened - movedAt <= STUCK_AFTER;
        while (!queue.isEmpty()
                && (!on || queue.element().placed().time() <= frontier || weight > HeldRecordCodec.MOST_WEIGHT)) {
            Held first = queue.remove();
            weight -= first.weight();
            movedAt = listened;
            next.accept(first.placed());
        }
    }

    private void hold(Held held) {
        queue.add(held);
        weight += held.weight();
    }

    void writeTo(DataOutputStream out) throws IOException {
        out.writeBoolean(on);
        out.writeLong(arrivals);
        out.writeLong(until);
        out.writeLong(movedAt);
        out.writeInt(queue.size());
        for (Held held : queue.stream().sorted(Held.ORDER).toList()) {
            out.writeLong(held.placed().time());
            HeldRecordCodec.write(held.placed().record(), out);
            out.writeBoolean(held.placed().spooled());
            out.writeLong(held.arrival());
            out.writeLong(held.weight());
        }
    }

    void readFrom(DataInputStream in) throws IOException {
        on = in.readBoolean();
        arrivals = in.readLong();
        until = in.readLong();
        movedAt = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            hold(new Held(
                    new Placed(in.readLong(), HeldRecordCodec.read(in), in.readBoolean()),
                    in.readLong(),
                    in.readLong()));
        }
    }
}
