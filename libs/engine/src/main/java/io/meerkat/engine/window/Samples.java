package io.meerkat.engine.window;

/** A queue of times and values, in a ring that grows. */
final class Samples {
    private long[] times = new long[4];
    private double[] values = new double[4];
    private int head;
    private int size;

    int size() {
        return size;
    }

    /** Index 0 is the oldest. */
    long time(int index) {
        return times[(head + index) & (times.length - 1)];
    }

    double value(int index) {
        return values[(head + index) & (times.length - 1)];
    }

    void add(long time, double value) {
        if (size == times.length) {
            resize(size * 2);
        }
        int slot = (head + size++) & (times.length - 1);
        times[slot] = time;
        values[slot] = value;
    }

    void removeOldest() {
        head = (head + 1) & (times.length - 1);
        if (--size * 8 < times.length && times.length > 16) {
            resize(times.length / 2);
        }
    }

    void shift(long millis) {
        for (int slot = 0; slot < times.length; slot++) {
            times[slot] += millis;
        }
    }

    private void resize(int capacity) {
        long[] newTimes = new long[capacity];
        double[] newValues = new double[capacity];
        for (int i = 0; i < size; i++) {
            newTimes[i] = time(i);
            newValues[i] = value(i);
        }
        times = newTimes;
        values = newValues;
        head = 0;
    }
}
