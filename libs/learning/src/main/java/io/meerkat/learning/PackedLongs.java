package io.meerkat.learning;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;

/**
 * An array of longs in as few bytes as they allow, with nothing lost. Each is held as a count of steps from the first, so
 * quarter-hourly times take two bytes and a constant takes none. Arithmetic wraps, so any long fits in eight.
 */
final class PackedLongs {
    private byte[] bytes = {};
    private int length;
    private int width;
    private long base;

    /** The common divisor of all offsets from the base. It is 0 while every value equals the base. */
    private long step;

    private boolean started;

    int width() {
        return width;
    }

    long get(int index) {
        if (width == 0) {
            return base;
        }
        int at = index * width;
        long steps = bytes[at];
        for (int i = 1; i < width; i++) {
            steps = steps << 8 | (bytes[at + i] & 0xFF);
        }
        return base + steps * step;
    }

    void set(int index, long value) {
        if (!started) {
            started = true;
            base = value;
        }
        long offset = value - base;
        if (offset != 0 && (step == 0 || offset % step != 0 || widthOf(offset / step) > width)) {
            makeRoomFor(offset);
        }
        put(index, offset);
    }

    void copy(int from, int to, int count) {
        System.arraycopy(bytes, from * width, bytes, to * width, count * width);
    }

    /** Makes room for this many values, and keeps the first {@code used}. */
    void resize(int next, int used) {
        byte[] resized = new byte[next * width];
        System.arraycopy(bytes, 0, resized, 0, used * width);
        bytes = resized;
        length = next;
    }

    /** Clears values that are out of use, so that they cannot make the array wider later. */
    void clear(int from, int to) {
        Arrays.fill(bytes, from * width, to * width, (byte) 0);
    }

    private void put(int index, long offset) {
        long steps = offset == 0 ? 0 : offset / step;
        for (int at = (index + 1) * width - 1; at >= index * width; at--) {
            bytes[at] = (byte) steps;
            steps >>= 8;
        }
    }

    /**
     * Repacks the array so that an offset fits. The step only shrinks and the width only grows, so this happens a few
     * dozen times at most.
     */
    private void makeRoomFor(long offset) {
        long[] offsets = new long[length];
        Arrays.setAll(offsets, i -> get(i) - base);
        step = commonDivisor(step, offset);
        width = Math.max(width, widthOf(offset / step));
        for (long held : offsets) {
            width = Math.max(width, widthOf(held / step));
        }
        bytes = new byte[length * width];
        for (int i = 0; i < length; i++) {
            put(i, offsets[i]);
        }
    }

    private static int widthOf(long steps) {
        return (Long.SIZE - Long.numberOfLeadingZeros(steps < 0 ? ~steps : steps)) / 8 + 1;
    }

    private static long commonDivisor(long one, long other) {
        return other == 0 ? one : commonDivisor(other, one % other);
    }

    void writeTo(DataOutputStream out, int used) throws IOException {
        out.writeBoolean(started);
        out.writeByte(width);
        out.writeLong(base);
        out.writeLong(step);
        out.write(bytes, 0, used * width);
    }

    void readFrom(DataInputStream in, int used) throws IOException {
        started = in.readBoolean();
        width = in.readByte();
        base = in.readLong();
        step = in.readLong();
        length = used;
        bytes = new byte[used * width];
        in.readFully(bytes);
    }
}
