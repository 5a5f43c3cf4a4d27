package io.meerkat.producer.backlog;

import io.meerkat.model.value.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * A value as it lies in the journal, in a snapshot or in the state for a peer: a length of four bytes, and then that many
 * bytes of deflated JSON. A length of 0 stands for nothing, and ends a series.
 */
final class JournalFrames {
    private JournalFrames() {}

    /** Returns the size of the JSON, which is what it costs to read the frame again. */
    static long write(DataOutputStream out, Object value) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var deflater = new Deflater(Deflater.BEST_SPEED);
        try {
            Json.MAPPER.writeValue(new DeflaterOutputStream(bytes, deflater, 8_192), value);
            out.writeInt(bytes.size());
            bytes.writeTo(out);
            return deflater.getBytesRead();
        } finally {
            deflater.end();
        }
    }

    static void writeNothing(DataOutputStream out) throws IOException {
        out.writeInt(0);
    }

    static <T> @Nullable T read(DataInputStream in, Class<T> type) throws IOException {
        int length = in.readInt();
        if (length == 0) {
            return null;
        }
        try (var json = new InflaterInputStream(new ByteArrayInputStream(in.readNBytes(length)))) {
            return Json.MAPPER.readValue(json, type);
        } catch (JacksonException e) {
            throw new IOException("the producer's state cannot be read: " + e.getOriginalMessage(), e);
        }
    }

    static void skip(DataInputStream in) throws IOException {
        in.skipNBytes(in.readInt());
    }

    static long writeSeries(DataOutputStream out, List<?> values) throws IOException {
        long size = 0;
        for (Object value : values) {
            size += write(out, value);
        }
        writeNothing(out);
        return size;
    }

    static <T> List<T> readSeries(DataInputStream in, Class<T> type) throws IOException {
        List<T> values = new ArrayList<>();
        for (T value; (value = read(in, type)) != null; ) {
            values.add(value);
        }
        return values;
    }
}
