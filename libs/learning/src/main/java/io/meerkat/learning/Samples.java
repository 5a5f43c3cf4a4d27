package io.meerkat.learning;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;

/**
 * The samples of one key and context, in order of time. Past its capacity it keeps an even share of them, chosen by their
 * tags. So a fast sensor's whole history still counts, and a reading offered twice meets the same fate twice.
 */
final class Samples {
    /** Set in the stored tag of a sample from history, until the same reading is seen live. */
    private static final int REMEMBERED = Integer.MIN_VALUE;

    private static final int MAX_HALVINGS = 30;

    private final int features;
    private long[] times = {};
    private int[] tags = {};
    private double[] values = {};
    private int size;

    /** One reading in 2 to this power is kept. */
    private int halvings;

    Samples(int features) {
        this.features = features;
    }

    int size() {
        return size;
    }

    long time(int index) {
        return times[index];
    }

    Sample get(int index) {
        return new Sample(
                times[index],
                tags[index] & ~REMEMBERED,
                Arrays.copyOfRange(values, index * features, (index + 1) * features));
    }

    double[] column(int feature, int from, int to) {
        double[] column = new double[to - from];
        Arrays.setAll(column, i -> values[(from + i) * features + feature]);
        return column;
    }

    double median(int feature, int from, int to) {
        double[] column = column(feature, from, to);
        Arrays.sort(column);
        return column[(column.length - 1) / 2] / 2 + column[column.length / 2] / 2;
    }

    /** The index of the first sample at or after this time. */
    int indexOf(long time) {
        int low = 0;
        int high = size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (times[middle] < time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** How many times this very reading is held. */
    int count(Sample sample) {
        int count = 0;
        for (int i = indexOf(sample.time()); i < size && times[i] == sample.time(); i++) {
            count += (tags[i] & ~REMEMBERED) == sample.tag() ? 1 : 0;
        }
        return count;
    }

    /** Adds a sample from history. Samples before {@code horizon} are dropped. */
    void remember(Sample sample, long horizon, int capacity) {
        add(sample, sample.tag() | REMEMBERED, horizon, capacity);
    }

    /** Adds a live sample, unless history has already given it. */
    void observe(Sample sample, long horizon, int capacity) {
        for (int i = indexOf(sample.time()); i < size && times[i] == sample.time(); i++) {
            if (tags[i] == (sample.tag() | REMEMBERED)) {
                tags[i] = sample.tag();
                return;
            }
        }
        add(sample, sample.tag(), horizon, capacity);
    }

    void dropBefore(long time) {
        if (size > 0 && times[0] < time) {
            int dropped = indexOf(time);
            copy(dropped, 0, size - dropped);
            size -= dropped;
        }
    }

    private void add(Sample sample, int tag, long horizon, int capacity) {
        if (sample.time() < horizon) {
            return;
        }
        dropBefore(horizon);
        if (halvings > 0 && size < capacity / 4) {
            halvings--;
        }
        while (size >= capacity && isKept(tag) && halvings < MAX_HALVINGS) {
            halve();
        }
        if (size >= capacity || !isKept(tag)) {
            return;
        }
        if (size == times.length || times.length > capacity) {
            resize(Math.min(capacity, size + Math.max(4, size / 4)));
        }
        int at = indexOf(sample.time() + 1);
        copy(at, at + 1, size - at);
        times[at] = sample.time();
        tags[at] = tag;
        System.arraycopy(sample.values(), 0, values, at * features, features);
        size++;
    }

    private boolean isKept(int tag) {
        return Integer.numberOfTrailingZeros(tag) >= halvings;
    }

    private void halve() {
        halvings++;
        int kept = 0;
        for (int i = 0; i < size; i++) {
            if (isKept(tags[i])) {
                copy(i, kept++, 1);
            }
        }
        size = kept;
    }

    private void copy(int from, int to, int count) {
        System.arraycopy(times, from, times, to, count);
        System.arraycopy(tags, from, tags, to, count);
        System.arraycopy(values, from * features, values, to * features, count * features);
    }

    private void resize(int length) {
        times = Arrays.copyOf(times, length);
        tags = Arrays.copyOf(tags, length);
        values = Arrays.copyOf(values, length * features);
    }

    /** Column by column, and times as differences, because that compresses well. */
    void writeTo(DataOutputStream out) throws IOException {
        out.writeByte(halvings);
        out.writeInt(size);
        for (int i = 0; i < size; i++) {
            out.writeLong(times[i] - (i == 0 ? 0 : times[i - 1]));
        }
        for (int i = 0; i < size; i++) {
            out.writeInt(tags[i]);
        }
        for (int i = 0; i < size * features; i++) {
            out.writeDouble(values[i]);
        }
    }

    void readFrom(DataInputStream in) throws IOException {
        halvings = in.readByte();
        size = in.readInt();
        resize(size);
        for (int i = 0; i < size; i++) {
            times[i] = in.readLong() + (i == 0 ? 0 : times[i - 1]);
        }
        for (int i = 0; i < size; i++) {
            tags[i] = in.readInt();
        }
        for (int i = 0; i < size * features; i++) {
            values[i] = in.readDouble();
        }
    }
}
