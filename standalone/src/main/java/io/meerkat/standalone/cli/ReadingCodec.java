package io.meerkat.standalone.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.model.value.Numeral;
import io.meerkat.model.value.Values;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A compact form for readings on their way through a temporary file. Only the codec that wrote one can read it. */
public final class ReadingCodec {
    private static final int MAX_SHAPES = 1024;
    private static final int LONGEST_UTF = 65_535 / 3;
    private static final int NULL = 0;
    private static final int DOUBLE = 1;
    private static final int NUMERAL = 2;
    private static final int TEXT = 3;
    private static final int JSON = 4;

    /** The lists of field names seen so far. Most readings share one, and refer to it by its number. */
    private final List<List<String>> shapes = new ArrayList<>();

    private final Map<List<String>, Integer> shapeNumbers = new HashMap<>();

    /** The reading must have a time. */
    public void write(Reading reading, DataOutputStream out) throws IOException {
        out.writeLong(requireNonNull(reading.time()));
        writeValue(reading.id(), out);
        writeValue(reading.type(), out);
        writeValue(reading.source(), out);
        List<String> names = reading.data().names();
        int shape = shapeNumbers.getOrDefault(names, -1);
        if (shape < 0 && shapes.size() < MAX_SHAPES) {
            shape = shapes.size();
            shapes.add(names);
            shapeNumbers.put(names, shape);
        }
        out.writeShort(shape);
        if (shape < 0) {
            writeValue(names, out);
        }
        for (int slot = 0; slot < names.size(); slot++) {
            writeValue(reading.data().valueAt(slot), out);
        }
    }

    public Reading read(DataInputStream in) throws IOException {
        long time = in.readLong();
        String id = (String) readValue(in);
        String type = (String) requireNonNull(readValue(in));
        String source = (String) requireNonNull(readValue(in));
        int shape = in.readShort();
        List<String> names =
                shape >= 0 ? shapes.get(shape) : Node.root(readValue(in)).items(Node::text);
        @Nullable Object[] values = new Object[names.size()];
        for (int slot = 0; slot < values.length; slot++) {
            values[slot] = readValue(in);
        }
        return new Reading(id, type, source, time, Fields.of(names, values));
    }

    private static void writeValue(@Nullable Object value, DataOutputStream out) throws IOException {
        if (value == null) {
            out.write(NULL);
        } else if (value instanceof Double number) {
            out.write(DOUBLE);
            out.writeDouble(number);
        } else if ((value instanceof Numeral || value instanceof String)
                && value.toString().length() <= LONGEST_UTF) {
            out.write(value instanceof Numeral ? NUMERAL : TEXT);
            out.writeUTF(value.toString());
        } else {
            byte[] json = Json.MAPPER.writeValueAsBytes(value);
            out.write(JSON);
            out.writeInt(json.length);
            out.write(json);
        }
    }

    private static @Nullable Object readValue(DataInputStream in) throws IOException {
        return switch (in.readByte()) {
            case NULL -> null;
            case DOUBLE -> (Object) in.readDouble();
            case NUMERAL -> Values.number(in.readUTF());
            case TEXT -> in.readUTF();
            default -> Json.parse(new String(in.readNBytes(in.readInt()), UTF_8));
        };
    }
}
