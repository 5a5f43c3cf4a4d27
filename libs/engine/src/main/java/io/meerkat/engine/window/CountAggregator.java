package io.meerkat.engine.window;

/** Adds up samples that are each 0 or 1, which is exact. */
final class CountAggregator implements Aggregator {
    private final boolean betweenNeighbours;
    private int total;

    /**
     * With {@code betweenNeighbours}, a sample says whether a value differs from the one before it. The oldest sample
     * is then left out, because the value before it has left the window.
     */
    CountAggregator(boolean betweenNeighbours) {
        this.betweenNeighbours = betweenNeighbours;
    }

    @Override
    public void added(SampleRing samples) {
        total += (int) samples.value(samples.size() - 1);
    }

    @Override
    public void removing(SampleRing samples) {
        total -= (int) samples.value(0);
    }

    @Override
    public double result(SampleRing samples) {
        return betweenNeighbours ? total - samples.value(0) : total;
    }
}
