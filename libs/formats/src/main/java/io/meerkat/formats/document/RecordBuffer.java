package io.meerkat.formats.document;

import io.meerkat.formats.Limits;
import io.meerkat.formats.ReadingsMeter;
import io.meerkat.formats.text.Spill;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/**
 * Buffers the records of one document until it ends. Each record gets the fields of the objects around it, and one of
 * those, such as a timestamp, may be written after the record.
 *
 * <p>The start of a scope points ahead to its fields, so nothing is written twice and memory does not grow.
 */
public final class RecordBuffer implements AutoCloseable {
    /** Takes a record and the fields around it, the nearest first. */
    public interface Receiver {
        void accept(Item record, Map<String, @Nullable Object> outside);
    }

    private static final int OPEN = 0;
    private static final int RECORD = 1;
    private static final int CLOSE = 2;

    private final Limits limits;
    private final Spill spill = new Spill();

    /** Where the pointer of each open scope is. The innermost scopes have none until they get a record. */
    private final Deque<Long> pointers = new ArrayDeque<>();

    private int depth;
    private long count;

    RecordBuffer(Limits limits) {
        this.limits = limits;
    }

    void enter() {
        depth++;
    }

    void add(Item record) {
        ReadingsMeter.checkCount(++count, limits);
        while (pointers.size() < depth) {
            spill.write(OPEN);
            pointers.push(spill.size());
            write(bytes(0));
        }
        spill.write(RECORD);
        write(bytes(record.line()));
        write(bytes(record.index()));
        writeValue(record.value());
    }

    /** Ends the innermost scope, and says whether it had records. */
    boolean leave(Map<String, @Nullable Object> fields) {
        if (pointers.size() < depth--) {
            return false;
        }
        spill.write(CLOSE);
        spill.overwrite(pointers.pop(), bytes(spill.size()));
        writeValue(fields);
        return true;
    }

    /** Hands over the records in order, and forgets them. */
    void release(Receiver receiver) {
        Deque<Map<String, @Nullable Object>> scopes = new ArrayDeque<>();
        scopes.push(Map.of());
        try (DataInputStream in = spill.read(0, 32 << 10)) {
            for (int entry = in.read(); entry >= 0; entry = in.read()) {
                if (entry == OPEN) {
                    Map<String, @Nullable Object> fields =
                            Node.root(readValue(spill.read(in.readLong(), 256))).object();
                    scopes.element().forEach(fields::putIfAbsent);
                    scopes.push(fields);
                } else if (entry == RECORD) {
                    long line = in.readLong();
                    long index = in.readLong();
                    receiver.accept(new Item(readValue(in), line, index), scopes.element());
                } else {
                    in.skipNBytes(in.readInt());
                    scopes.pop();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        close();
    }

    @Override
    public void close() {
        spill.close();
        pointers.clear();
        depth = 0;
    }

    private void writeValue(@Nullable Object value) {
        byte[] json = Json.MAPPER.writeValueAsBytes(value);
        write(ByteBuffer.allocate(Integer.BYTES).putInt(json.length).array());
        write(json);
    }

    private static @Nullable Object readValue(DataInputStream in) throws IOException {
        try (JsonParser json = Json.MAPPER.createParser(in.readNBytes(in.readInt()))) {
            json.nextToken();
            return Json.read(json);
        }
    }

    private void write(byte[] bytes) {
        spill.write(bytes, 0, bytes.length);
    }

    private static byte[] bytes(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }
}
