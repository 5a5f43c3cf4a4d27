package io.meerkat.engine.window;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.model.expression.Aggregate;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Frame;
import io.meerkat.model.expression.Term;
import io.meerkat.model.value.Decimals;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The growth of a counter: a window over its rises, each of which counts at the reading that reports it. A counter that
 * falls by a tenth or more has restarted from 0. Each source has a counter of its own, so the meters of one building add up, and a new
 * meter's first reading is no rise.
 */
public final class Increase implements Summary {
    private static final int EMPTY_BYTES = 160;
    private static final int COUNTER_BYTES = 64;

    private final Expr.Window definition;

    /** Each source's newest reading. The source that has been quiet longest comes first. */
    private final Map<String, Double> counters = new LinkedHashMap<>(2, 0.75f, true);

    private long counterBytes;
    private SampleSummary rises;

    Increase(Expr.Window definition) {
        this.definition = definition;
        this.rises = SampleSummary.of(sumOfRises(definition));
    }

    @Override
    public <F extends Frame> boolean record(Term<F> value, F frame) {
        double reading = value.number(frame);
        Double before = Double.isNaN(reading)
                ? null
                : note(requireNonNull(frame.event()).source(), reading);
        if (before == null) {
            return false;
        }
        double rise = riseBetween(before, reading);
        // A counter that stands still takes no room, unless the window counts readings.
        return (rise != 0 || definition.tuples() > 0) && rises.addNumber(frame.time(), rise);
    }

    @Override
    public void advanceTo(long time) {
        rises.advanceTo(time);
    }

    @Override
    public long nextExpiry() {
        return rises.nextExpiry();
    }

    @Override
    public double resultAt(long time) {
        return rises.resultAt(time);
    }

    @Override
    public int size() {
        return rises.size() + Math.min(1, counters.size());
    }

    @Override
    public long bytes() {
        return EMPTY_BYTES + counterBytes + rises.bytes();
    }

    @Override
    public Increase halved() {
        SampleSummary half = rises.halved();
        rises = half != null ? half : rises;
        List.copyOf(counters.keySet()).subList(0, counters.size() / 2).forEach(this::forget);
        return this;
    }

    /** Has the next reading of these sources count as their first. */
    public void forgetCounters(Predicate<String> sources) {
        counters.keySet().stream().filter(sources).toList().forEach(this::forget);
    }

    private void forget(String source) {
        counters.remove(source);
        counterBytes -= COUNTER_BYTES + SizeEstimates.ofText(source);
    }

    @Override
    public @Nullable Increase convertTo(Expr.Window other) {
        if (other.aggregate() != Aggregate.INCREASE || !other.hasValueOf(definition)) {
            return null;
        }
        Increase copy = new Increase(other);
        counters.forEach(copy::note);
        SampleSummary converted = rises.convertTo(sumOfRises(other));
        copy.rises = converted != null ? converted : copy.rises;
        return copy;
    }

    @Override
    public void shift(long millis) {
        rises.shift(millis);
    }

    @Override
    public void write(SnapshotWriter out) throws IOException {
        out.writeAll(counters.entrySet(), counter -> {
            out.writeText(counter.getKey());
            out.writeDouble(counter.getValue());
        });
        rises.write(out);
    }

    @Override
    public void read(SnapshotReader in) throws IOException {
        in.readEach(() -> note(in.readText(), in.readDouble()));
        rises.read(in);
    }

    /**
     * A meter steps back a little when it rounds differently, or reloads a saved total after a power cut. Taken for a
     * restart, that would count its whole total again.
     */
    private static double riseBetween(double before, double reading) {
        if (reading >= before) {
            return Decimals.subtract(reading, before);
        }
        boolean restarted = Decimals.multiply(Decimals.subtract(before, reading), 10) >= before;
        return restarted ? Math.max(0, reading) : 0;
    }

    /** Notes a source's reading, and returns the one before it. */
    private @Nullable Double note(String source, double reading) {
        Double before = counters.put(source, reading);
        counterBytes += before == null ? COUNTER_BYTES + SizeEstimates.ofText(source) : 0;
        return before;
    }

    /** The last three readings have two rises between them. */
    private static Expr.Window sumOfRises(Expr.Window increase) {
        return new Expr.Window(
                increase.text(),
                Aggregate.SUM,
                increase.value(),
                increase.millis(),
                Math.max(0, increase.tuples() - 1),
                increase.today(),
                null);
    }
}
