package io.meerkat.messages;

import static com.google.protobuf.CodedInputStream.decodeZigZag64;
import static com.google.protobuf.CodedOutputStream.encodeZigZag64;

import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Interner;
import io.meerkat.model.event.Reading;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The readings of one batch in format 2. As in Prometheus's write-ahead log, names are written once and then given by
 * their number. Each batch has numbers of its own, so that a reader can begin at any message.
 */
final class CompactReadings {

    private static final int HAS_ID = 1;
    private static final int HAS_TIME = 2;
    private static final int FLAG_BITS = 2;

    /** A type with the names of its fields, in order. */
    private record Shape(String type, List<String> names) {}

    private CompactReadings() {}

    static void write(List<Reading> readings, ProtoWriter out) throws IOException {
        Map<Shape, Integer> shapes = new HashMap<>();
        Map<String, Integer> sources = new HashMap<>(2 * readings.size());
        Shape shape = null;
        int shapeNumber = 0;
        long lastTime = 0;
        for (Reading reading : readings) {
            Fields data = reading.data();
            int shapesBefore = shapes.size();
            if (shape == null
                    || !shape.type().equals(reading.type())
                    || !shape.names().equals(data.names())) {
                shape = new Shape(reading.type(), data.names());
                shapeNumber = numberOf(shape, shapes);
            }
            Long time = reading.time();
            out.varint((long) shapeNumber << FLAG_BITS
                    | (reading.id() == null ? 0 : HAS_ID)
                    | (time == null ? 0 : HAS_TIME));
            if (shapeNumber == shapesBefore) {
                writeShape(shape, out);
            }
            int sourcesBefore = sources.size();
            int sourceNumber = numberOf(reading.source(), sources);
            out.varint(sourceNumber);
            if (sourceNumber == sourcesBefore) {
                CompactValues.write(reading.source(), out);
            }
            if (reading.id() != null) {
                CompactValues.write(reading.id(), out);
            }
            if (time != null) {
                out.varint(encodeZigZag64(time - lastTime));
                lastTime = time;
            }
            for (int slot = 0; slot < data.names().size(); slot++) {
                if (data.isAllNumbers()) {
                    CompactValues.writeNumber(data.numberAt(slot), out);
                } else {
                    CompactValues.write(data.valueAt(slot), out);
                }
            }
        }
    }

    static List<Reading> read(ProtoReader in) throws IOException {
        List<Reading> readings = new ArrayList<>();
        List<Shape> shapes = new ArrayList<>();
        List<String> sources = new ArrayList<>();
        long lastTime = 0;
        while (in.hasMore()) {
            long head = in.varint();
            Shape shape = named(head >>> FLAG_BITS, shapes, in, CompactReadings::readShape);
            String source = named(in.varint(), sources, in, CompactValues::readText);
            String id = (head & HAS_ID) == 0 ? null : CompactValues.readText(in);
            Long time = null;
            if ((head & HAS_TIME) != 0) {
                lastTime += decodeZigZag64(in.varint());
                time = lastTime;
            }
            @Nullable Object[] values = new Object[shape.names().size()];
            for (int slot = 0; slot < values.length; slot++) {
                values[slot] = CompactValues.read(in);
            }
            readings.add(new Reading(id, shape.type(), source, time, Fields.ofLayout(shape.names(), values)));
        }
        return readings;
    }

    /** Numbers are given out in order, so the next free one says that its name follows. */
    private static <T> int numberOf(T name, Map<T, Integer> numbers) {
        int next = numbers.size();
        Integer known = numbers.putIfAbsent(name, next);
        return known == null ? next : known;
    }

    private static <T> T named(long number, List<T> known, ProtoReader in, ProtoReader.Parser<T> parser)
            throws IOException {
        ProtoReader.expect(number >= 0 && number <= known.size(), "a reading refers to a name that was not given");
        if (number == known.size()) {
            known.add(parser.readFrom(in));
        }
        return known.get((int) number);
    }

    private static void writeShape(Shape shape, ProtoWriter out) throws IOException {
        CompactValues.write(shape.type(), out);
        out.varint(shape.names().size());
        for (String name : shape.names()) {
            CompactValues.write(name, out);
        }
    }

    private static Shape readShape(ProtoReader in) throws IOException {
        String type = CompactValues.readText(in);
        List<String> names = new ArrayList<>();
        for (long left = in.varint(); left != 0; left--) {
            names.add(CompactValues.readText(in));
        }
        return new Shape(Interner.TEXTS.share(type), Fields.layoutOf(names));
    }
}
