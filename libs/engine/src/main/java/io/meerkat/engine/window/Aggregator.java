package io.meerkat.engine.window;

import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.model.expression.Aggregate;
import java.io.IOException;

/** Keeps one aggregate of a window's samples up to date. */
interface Aggregator {
    /** The newest sample has just been added. */
    void added(SampleRing samples);

    /** The oldest sample is about to be removed. */
    void removing(SampleRing samples);

    /** Asked only when there is a sample. */
    double result(SampleRing samples);

    /** The samples' times have all moved by this much. */
    default void shift(long millis) {}

    /** Writes whatever, besides the samples, decides the result's last bit. */
    default void write(SnapshotWriter out) throws IOException {}

    /** Called once all the samples have been added again. */
    default void read(SnapshotReader in, SampleRing samples) throws IOException {}

    static Aggregator of(Aggregate aggregate) {
        return switch (aggregate) {
            case COUNT -> new CountAggregator(false);
            case CHANGES -> new CountAggregator(true);
            case MEDIAN -> new Median();
            case SUM -> new TwoStacks(Fold.SUM);
            case AVG -> new TwoStacks(Fold.AVG);
            case MIN -> new TwoStacks(Fold.MIN);
            case MAX -> new TwoStacks(Fold.MAX);
            case STDDEV -> new TwoStacks(Fold.STDDEV);
            case SLOPE -> new TwoStacks(Fold.SLOPE);
        };
    }
}
