package io.meerkat.engine.window;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;

/**
 * Keeps a sliding aggregate with the two-stacks algorithm. It never subtracts, so an outlier leaves no rounding error
 * behind when it leaves the window.
 *
 * <p>Each sample on the older stack has the fold of itself and the later samples on that stack. The samples on the
 * newer stack share one running fold. When the older stack runs out, all the samples move to it, so each sample is
 * merged a constant number of times.
 */
final class TwoStacks implements Aggregator {
    private final Fold fold;

    /**
     * Holds a scratch fold, then the fold of the newer stack, and then for each {@code i} the fold of the newest
     * {@code i + 1} samples of the older stack. One array keeps them close together in memory.
     */
    private double[] folds;

    private int olderCount;

    /** Times are folded as distances from this one, which keeps them small. */
    private long origin;

    TwoStacks(Fold fold) {
        this.fold = fold;
        this.folds = new double[older(0)];
    }

    @Override
    public void added(SampleRing samples) {
        if (samples.size() == 1) {
            origin = samples.time(0);
        }
        foldNewer(samples, samples.size() - 1);
    }

    @Override
    public void removing(SampleRing samples) {
        if (olderCount == 0) {
            origin = samples.time(0);
            stack(samples, samples.size());
        }
        olderCount--;
    }

    @Override
    public double result(SampleRing samples) {
        int newerCount = samples.size() - olderCount;
        if (olderCount == 0) {
            return fold.result(folds, newer(), newerCount);
        }
        for (int i = 0; i < fold.width; i++) {
            folds[i] = folds[older(olderCount - 1) + i];
        }
        if (newerCount > 0) {
            fold.merge(folds, 0, olderCount, newer(), newerCount);
        }
        return fold.result(folds, 0, samples.size());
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
    public void read(SnapshotReader in, SampleRing samples) throws IOException {
        origin = in.readLong();
        stack(samples, in.readInt());
        for (int index = olderCount; index < samples.size(); index++) {
            foldNewer(samples, index);
        }
    }

    private int newer() {
        return fold.width;
    }

    private int older(int index) {
        return (2 + index) * fold.width;
    }

    private void foldNewer(SampleRing samples, int index) {
        fold.lift(samples.time(index) - origin, samples.value(index), folds, index == olderCount ? newer() : 0);
        if (index > olderCount) {
            fold.merge(folds, newer(), index - olderCount, 0, 1);
        }
    }

    private void stack(SampleRing samples, int count) {
        olderCount = count;
        if (folds.length < older(count) || folds.length > 4 * older(count)) {
            folds = new double[older(count)];
        }
        for (int folded = 0; folded < count; folded++) {
            int index = count - 1 - folded;
            fold.lift(samples.time(index) - origin, samples.value(index), folds, older(folded));
            if (folded > 0) {
                fold.merge(folds, older(folded), 1, older(folded - 1), folded);
            }
        }
    }
}
