package io.meerkat.engine.window;

import io.meerkat.engine.store.SnapshotReader;
import io.meerkat.engine.store.SnapshotWriter;
import java.io.IOException;

/**
 * A sliding aggregate that never subtracts, so a wild value leaves no error behind when it goes. The older samples each
 * keep the fold of themselves and the older-stack samples after them; the newer ones share one running fold. When the
 * older stack runs out, all the samples become older, which costs each of them one merge in its life.
 */
final class TwoStacks implements Summary {
    private final Fold fold;
    private final double[] newer;
    private final double[] scratch;

    /** The fold of the newest {@code i + 1} samples of the older stack is at {@code i * width}. */
    private double[] older = {};

    private int olderCount;

    /** Times are folded as distances from this one, which keeps them small. */
    private long origin;

    TwoStacks(Fold fold) {
        this.fold = fold;
        this.newer = new double[fold.width];
        this.scratch = new double[fold.width];
    }

    @Override
    public void added(Samples samples) {
        if (samples.size() == 1) {
            origin = samples.time(0);
        }
        foldNewer(samples, samples.size() - 1);
    }

    @Override
    public void removing(Samples samples) {
        if (olderCount == 0) {
            origin = samples.time(0);
            stack(samples, samples.size());
        }
        olderCount--;
    }

    @Override
    public double result(Samples samples) {
        int newerCount = samples.size() - olderCount;
        if (olderCount == 0) {
            return fold.result(newer, newerCount);
        }
        System.arraycopy(older, (olderCount - 1) * fold.width, scratch, 0, fold.width);
        if (newerCount > 0) {
            fold.merge(scratch, olderCount, newer, 0, newerCount);
        }
        return fold.result(scratch, samples.size());
    }

    @Override
    public void shift(long millis) {
        origin += millis;
    }

    @Override
    public void write(SnapshotWriter out) throws IOException {
        out.writeLong(origin);
        out.writeInt(olderCount);
    }

    @Override
    public void read(SnapshotReader in, Samples samples) throws IOException {
        origin = in.readLong();
        stack(samples, in.readInt());
        for (int index = olderCount; index < samples.size(); index++) {
            foldNewer(samples, index);
        }
    }

    private void foldNewer(Samples samples, int index) {
        fold.lift(samples.time(index) - origin, samples.value(index), index == olderCount ? newer : scratch);
        if (index > olderCount) {
            fold.merge(newer, index - olderCount, scratch, 0, 1);
        }
    }

    private void stack(Samples samples, int count) {
        olderCount = count;
        if (older.length < count * fold.width || older.length > 4 * count * fold.width) {
            older = new double[count * fold.width];
        }
        for (int folded = 0; folded < count; folded++) {
            int index = count - 1 - folded;
            fold.lift(samples.time(index) - origin, samples.value(index), scratch);
            if (folded > 0) {
                fold.merge(scratch, 1, older, (folded - 1) * fold.width, folded);
            }
            System.arraycopy(scratch, 0, older, folded * fold.width, fold.width);
        }
    }
}
