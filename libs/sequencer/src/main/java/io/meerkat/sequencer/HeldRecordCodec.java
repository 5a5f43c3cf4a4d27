package io.meerkat.sequencer;

import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.Spooled;
import io.meerkat.messages.LogRecord.Stamped;
import io.meerkat.messages.Wire;
import io.meerkat.model.event.ReadingSize;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** Weighs and stores the records that wait. */
public final class HeldRecordCodec {
    /** How much may wait in one place, in the bytes of {@link #weigh}. */
    static final long MOST_WEIGHT = 32L << 20;

    private static final int RECORD_BYTES = 200;

    private HeldRecordCodec() {}

    /** Roughly the memory that a record takes, and the same at every replica. */
    static long weigh(Stamped record) {
        long weight = RECORD_BYTES;
        if (record instanceof Spooled spooled) {
            weight +=
                    spooled.batches().stream().mapToLong(HeldRecordCodec::weigh).sum();
        } else if (record instanceof EventBatch batch) {
            weight += batch.readings().stream().mapToLong(ReadingSize::of).sum();
        }
        return weight;
    }

    static void write(Stamped record, DataOutputStream out) throws IOException {
        byte[] encoded = Wire.encode(record);
        out.writeInt(encoded.length);
        out.write(encoded);
    }

    static Stamped read(DataInputStream in) throws IOException {
        return (Stamped) Wire.decode(in.readNBytes(in.readInt()));
    }
}
