package io.meerkat.learning;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The samples of one key and context, in order of time. Beyond its capacity it keeps a uniform share of them, chosen by
 * their hashes. A fast sensor's whole history therefore still counts, and a reading that is offered twice is kept both
 * times or neither.
 */
final class Samples {
    private static final int MAX_HALVINGS = 30;

    /** Most sensors send a few decimals, which as millionths are whole numbers that pack well. */
    private static final double MILLIONTHS = 1e6;

    private static final int TIME = 0;
    private static final int ORIGIN = 1;

    /** This column holds 1 for a sample from history, until the same reading is seen live. */
    private static final int FROM_HISTORY = 2;

    private static final int FIRST_FEATURE = 3;

    private final PackedLongs[] columns;

    /**
     * For each feature, whether its column holds the bits of doubles, because some value was not a whole number of
     * millionths.
     */
    private final boolean[] raw;

    private int size;
    private int allocated;

    /** One reading in 2 to this power is kept. */
    private int halvings;

    Samples(int features) {
        columns = new PackedLongs[FIRST_FEATURE + features];
        Arrays.setAll(columns, unused -> new PackedLongs());
        raw = new boolean[features];
    }

    int size() {
        return size;
    }

    /** Returns how many bytes one sample takes with the current packing. */
    int bytesEach() {
        int bytes = 0;
        for (PackedLongs column : columns) {
            bytes += column.width();
        }
        return Math.max(1, bytes);
    }

    long time(int index) {
        return columns[TIME].get(index);
    }

    Sample get(int index) {
        double[] values = new double[raw.length];
        Arrays.setAll(values, feature -> value(index, feature));
        return new Sample(time(index), (int) columns[ORIGIN].get(index), values);
    }

    /** Returns a feature's values in order of time. Samples from before the model had the feature are left out. */
    double[] column(int feature, int from, int to) {
        double[] column = new double[to - from];
        int count = 0;
        for (int i = from; i < to; i++) {
            column[count] = value(i, feature);
            count += Double.isNaN(column[count]) ? 0 : 1;
        }
        return count == column.length ? column : Arrays.copyOf(column, count);
    }

    /** Returns the indexes of the samples that have every feature. */
    int[] complete() {
        int[] complete = new int[size];
        int count = 0;
        for (int i = 0; i < size; i++) {
            complete[count] = i;
            count += isComplete(i) ? 1 : 0;
        }
        return Arrays.copyOf(complete, count);
    }

    /** Returns an array for each feature, of the samples that have them all. */
    double[][] completeColumns() {
        int[] complete = complete();
        double[][] values = new double[raw.length][complete.length];
        for (int feature = 0; feature < raw.length; feature++) {
            for (int i = 0; i < complete.length; i++) {
                values[feature][i] = value(complete[i], feature);
            }
        }
        return values;
    }

    double[] sorted(int feature, int from, int to) {
        double[] column = column(feature, from, to);
        Arrays.sort(column);
        return column;
    }

    /** Returns NaN if none of these samples has the feature. */
    double median(int feature, int from, int to) {
        double[] sorted = sorted(feature, from, to);
        return sorted.length == 0 ? Double.NaN : UsualState.median(sorted, 0, sorted.length);
    }

    /** Returns the index of the first sample at or after a time. */
    int indexOf(long time) {
        if (size == 0 || time(size - 1) < time) {
            return size;
        }
        int low = 0;
        int high = size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (time(middle) < time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Returns how many times this very reading is held. */
    int count(Sample sample) {
        int count = 0;
        for (int i = indexOf(sample.time()); i < size && time(i) == sample.time(); i++) {
            count += holds(i, sample) ? 1 : 0;
        }
        return count;
    }

    /** Gives a held sample of the same reading the features that were added to the model since it was taken. */
    void fillIn(Sample sample) {
        for (int i = indexOf(sample.time()); i < size && time(i) == sample.time(); i++) {
            int index = i;
            if (!isComplete(index)
                    && columns[ORIGIN].get(index) == sample.origin()
                    && IntStream.range(0, raw.length)
                            .allMatch(feature -> Double.isNaN(value(index, feature))
                                    || value(index, feature) == sample.values()[feature])) {
                IntStream.range(0, raw.length).forEach(feature -> setValue(index, feature, sample.values()[feature]));
                return;
            }
        }
    }

    /** Adds a sample from history. Samples before {@code horizon} are dropped. */
    void remember(Sample sample, long horizon, int capacity) {
        add(sample, 1, horizon, capacity);
    }

    /** Adds a live sample, unless history has already given it. */
    void observe(Sample sample, long horizon, int capacity) {
        for (int i = indexOf(sample.time()); i < size && time(i) == sample.time(); i++) {
            if (columns[FROM_HISTORY].get(i) == 1 && holds(i, sample)) {
                columns[FROM_HISTORY].set(i, 0);
                return;
            }
        }
        add(sample, 0, horizon, capacity);
    }

    void dropBefore(long time) {
        if (size > 0 && time(0) < time) {
            int dropped = indexOf(time);
            copy(dropped, 0, size - dropped);
            truncate(size - dropped);
        }
    }

    private boolean isComplete(int index) {
        for (int feature = 0; feature < raw.length; feature++) {
            if (raw[feature] && Double.isNaN(value(index, feature))) {
                return false;
            }
        }
        return true;
    }

    private boolean holds(int index, Sample sample) {
        return columns[ORIGIN].get(index) == sample.origin()
                && Arrays.equals(get(index).values(), sample.values());
    }

    private void add(Sample sample, int fromHistory, long horizon, int capacity) {
        if (sample.time() < horizon) {
            return;
        }
        dropBefore(horizon);
        if (halvings > 0 && size < capacity / 4) {
            halvings--;
        }
        while (size >= capacity && isKept(sample) && halvings < MAX_HALVINGS) {
            halve();
        }
        if (size >= capacity || !isKept(sample)) {
            return;
        }
        if (size == allocated || allocated > capacity) {
            allocated = Math.min(capacity, size + Math.max(8, size / 8));
            for (PackedLongs column : columns) {
                column.resize(allocated, size);
            }
        }
        int at = indexOf(sample.time() + 1);
        if (at < size) {
            copy(at, at + 1, size - at);
        }
        size++;
        columns[TIME].set(at, sample.time());
        columns[ORIGIN].set(at, sample.origin());
        columns[FROM_HISTORY].set(at, fromHistory);
        for (int feature = 0; feature < raw.length; feature++) {
            setValue(at, feature, sample.values()[feature]);
        }
    }

    private double value(int index, int feature) {
        long held = columns[FIRST_FEATURE + feature].get(index);
        return raw[feature] ? Double.longBitsToDouble(held) : held / MILLIONTHS;
    }

    private void setValue(int index, int feature, double value) {
        long millionths = Math.round(value * MILLIONTHS);
        if (!raw[feature] && millionths / MILLIONTHS != value) {
            var bits = new PackedLongs();
            bits.resize(allocated, 0);
            for (int i = 0; i < size; i++) {
                bits.set(i, Double.doubleToLongBits(value(i, feature)));
            }
            columns[FIRST_FEATURE + feature] = bits;
            raw[feature] = true;
        }
        columns[FIRST_FEATURE + feature].set(index, raw[feature] ? Double.doubleToLongBits(value) : millionths);
    }

    private boolean isKept(Sample sample) {
        return halvings == 0 || Long.numberOfLeadingZeros(sample.hash()) >= halvings;
    }

    private void halve() {
        halvings++;
        int kept = 0;
        for (int i = 0; i < size; i++) {
            if (isKept(get(i))) {
                copy(i, kept++, 1);
            }
        }
        truncate(kept);
    }

    private void copy(int from, int to, int count) {
        for (PackedLongs column : columns) {
            column.copy(from, to, count);
        }
    }

    private void truncate(int kept) {
        for (PackedLongs column : columns) {
            column.clear(kept, size);
        }
        size = kept;
    }

    void writeTo(DataOutputStream out) throws IOException {
        out.writeByte(halvings);
        out.writeInt(size);
        for (boolean bits : raw) {
            out.writeBoolean(bits);
        }
        for (PackedLongs column : columns) {
            column.writeTo(out, size);
        }
    }

    void readFrom(DataInputStream in) throws IOException {
        halvings = in.readByte();
        size = in.readInt();
        allocated = size;
        for (int feature = 0; feature < raw.length; feature++) {
            raw[feature] = in.readBoolean();
        }
        for (PackedLongs column : columns) {
            column.readFrom(in, size);
        }
    }
}
