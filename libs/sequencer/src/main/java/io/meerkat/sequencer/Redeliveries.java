package io.meerkat.sequencer;

import io.meerkat.messages.BatchOrigin;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.model.event.Reading;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Drops the messages that a subscription's server has delivered again. It remembers each subscription's last messages,
 * however old they are.
 */
final class Redeliveries {
    /** About 3 MiB. Past it, the input that has been quiet for longest is forgotten. */
    private static final int MOST_PLACES = 256 * BatchOrigin.REMEMBERED;

    /** What an input costs besides its marks, in places. */
    private static final int OVERHEAD = 16;

    private static final int NOBODY = 0;

    private final Map<String, Marks> inputs = new LinkedHashMap<>();
    private int places;

    /** A ring that grows as it fills. */
    private static final class Marks {
        long[] marks = {};

        /** For each message, the receiver that got it as a redelivery, if one did. */
        int[] redeliveredTo = {};

        int next;

        /**
         * Whether the message has been seen. A receiver that was frozen may still hold first deliveries of messages
         * that the server has since given to another receiver, but it holds each only once.
         */
        boolean repeats(BatchOrigin.Part part, int receiver) {
            for (int i = 0; i < marks.length; i++) {
                if (marks[i] == part.mark()
                        && (part.again() || (redeliveredTo[i] != NOBODY && redeliveredTo[i] != receiver))) {
                    redeliveredTo[i] = part.again() ? redeliveredTo[i] : NOBODY;
                    return true;
                }
            }
            return false;
        }

        void add(BatchOrigin.Part part, int receiver, int capacity) {
            if (marks.length > capacity) {
                resize(capacity);
                next = 0;
            } else if (next == marks.length && next < capacity) {
                resize(Math.min(capacity, Math.max(1, 2 * next)));
            }
            next %= marks.length;
            marks[next] = part.mark();
            redeliveredTo[next++] = part.again() && capacity > 1 ? receiver : NOBODY;
        }

        void resize(int length) {
            marks = Arrays.copyOf(marks, length);
            redeliveredTo = Arrays.copyOf(redeliveredTo, length);
        }

        int places() {
            return OVERHEAD + marks.length;
        }
    }

    /** The batch's readings, without those of messages that have counted already. */
    List<Reading> unseen(EventBatch batch) {
        BatchOrigin via = batch.via();
        if (via == null) {
            return batch.readings();
        }
        Marks known = inputs.remove(via.input());
        places -= known == null ? 0 : known.places();
        Marks marks = known == null ? new Marks() : known;
        int receiver = batch.stamp().receiver().hashCode() | 1;

        List<Reading> unseen = new ArrayList<>(batch.readings().size());
        int from = 0;
        for (BatchOrigin.Part part : via.parts()) {
            boolean marked = part.mark() != BatchOrigin.UNMARKED;
            if (!marked || !marks.repeats(part, receiver)) {
                unseen.addAll(batch.readings().subList(from, from + part.readings()));
                if (marked) {
                    marks.add(part, receiver, via.polled() ? 1 : BatchOrigin.REMEMBERED);
                }
            }
            from += part.readings();
        }
        keep(via.input(), marks);
        return unseen;
    }

    private void keep(String input, Marks marks) {
        inputs.put(input, marks);
        places += marks.places();
        for (Iterator<Marks> quietest = inputs.values().iterator(); places > MOST_PLACES; quietest.remove()) {
            places -= quietest.next().places();
        }
    }

    void writeTo(DataOutputStream out) throws IOException {
        out.writeInt(inputs.size());
        for (Map.Entry<String, Marks> input : inputs.entrySet()) {
            Marks marks = input.getValue();
            out.writeUTF(input.getKey());
            out.writeInt(marks.next);
            out.writeInt(marks.marks.length);
            for (int i = 0; i < marks.marks.length; i++) {
                out.writeLong(marks.marks[i]);
                out.writeInt(marks.redeliveredTo[i]);
            }
        }
    }

    void readFrom(DataInputStream in) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            String input = in.readUTF();
            var marks = new Marks();
            marks.next = in.readInt();
            marks.resize(in.readInt());
            for (int i = 0; i < marks.marks.length; i++) {
                marks.marks[i] = in.readLong();
                marks.redeliveredTo[i] = in.readInt();
            }
            keep(input, marks);
        }
    }
}
