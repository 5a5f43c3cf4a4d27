package io.meerkat.decider.recent;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The latest values of one field, in a ring that grows while there is room. */
final class ValueRing {
    static final int POINT_BYTES = 16;
    private static final int FEWEST = 4;
    private static final int MOST = 256;

    final String field;
    private long[] times = new long[FEWEST];
    private double[] values = new double[FEWEST];
    private int next;
    private int size;

    ValueRing(String field) {
        this.field = field;
    }

    long bytes() {
        return 80 + 2L * field.length() + (long) POINT_BYTES * times.length;
    }

    /** Returns by how many bytes it grew. */
    long add(long time, double value, boolean mayGrow) {
        int more = mayGrow && size == times.length && size < MOST ? size : 0;
        if (more > 0) {
            // In the doubled ring, the points lie in order from the oldest on.
            times = Arrays.copyOf(times, size + more);
            values = Arrays.copyOf(values, size + more);
            System.arraycopy(times, 0, times, size, next);
            System.arraycopy(values, 0, values, size, next);
            next += size;
        }
        times[next] = time;
        values[next] = value;
        next = (next + 1) & (times.length - 1);
        size = Math.min(size + 1, times.length);
        return (long) POINT_BYTES * more;
    }

    List<List<Number>> points() {
        return IntStream.range(next - size, next)
                .map(slot -> slot & (times.length - 1))
                .mapToObj(slot -> List.<Number>of(times[slot], values[slot]))
                .toList();
    }
}
