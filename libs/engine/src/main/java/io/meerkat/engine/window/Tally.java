package io.meerkat.engine.window;

/** Adds up samples that are each 0 or 1, which is exact. */
final class Tally implements Summary {
    private final boolean betweenNeighbours;
    private int total;

    /** If a sample says whether it differs from the one before, the oldest has no neighbour in the window. */
    Tally(boolean betweenNeighbours) {
        this.betweenNeighbours = betweenNeighbours;
    }

    @Override
    public void added(Samples samples) {
        total += (int) samples.value(samples.size() - 1);
    }

    @Override
    public void removing(Samples samples) {
        total -= (int) samples.value(0);
    }

    @Override
    public double result(Samples samples) {
        return betweenNeighbours ? total - samples.value(0) : total;
    }
}
