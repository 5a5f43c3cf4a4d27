package io.meerkat.sequencer;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The sequence numbers that have been seen of one receiver. Bounded, and nearly always one range. */
final class Ranges {
    /** Past this, the oldest hole is taken to be for good. */
    private static final int MOST = 256;

    private record Range(long from, long to) {}

    /** In order, and never touching. */
    private final List<Range> ranges = new ArrayList<>();

    boolean isEmpty() {
        return ranges.isEmpty();
    }

    /** One past the highest. */
    long end() {
        return ranges.isEmpty() ? 0 : ranges.get(ranges.size() - 1).to();
    }

    boolean contains(long number) {
        return number < end() && ranges.stream().anyMatch(range -> range.from() <= number && number < range.to());
    }

    void add(long from, long to) {
        int at = ranges.size();
        while (at > 0 && ranges.get(at - 1).from() > to) {
            at--;
        }
        Range joined = new Range(from, to);
        while (at > 0 && ranges.get(at - 1).to() >= from) {
            Range touching = ranges.remove(--at);
            joined = new Range(Math.min(joined.from(), touching.from()), Math.max(joined.to(), touching.to()));
        }
        ranges.add(at, joined);
        if (ranges.size() > MOST) {
            add(ranges.get(0).to(), ranges.get(1).from());
        }
    }

    void writeTo(DataOutputStream out) throws IOException {
        out.writeInt(ranges.size());
        for (Range range : ranges) {
            out.writeLong(range.from());
            out.writeLong(range.to());
        }
    }

    void readFrom(DataInputStream in) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            ranges.add(new Range(in.readLong(), in.readLong()));
        }
    }
}
