package io.meerkat.benchmarks.engines;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** For JMH: one pass of a new engine over a workload. A pass with a wrong result fails the run. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and then calls the two set-ups.
public class TimedPass {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    @Param(Meerkat.NAME)
    public String engine;

    @Param("W1")
    public String trial;

    private Passes<?> passes;
    private Tally expected;
    private Passes<?>.Pass pass;

    /** JMH's own count of allocation would include the making of the engine. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Counted {
        public long events;
        public long bytes;
    }

    @Setup(Level.Trial)
    public void makeEvents() {
        Trial named = Trial.named(trial);
        expected = named.result();
        Contender<?> contender = Contender.all().stream()
                .filter(each -> each.name().equals(engine))
                .findFirst()
                .orElseThrow();
        passes = Passes.of(contender, named.make());
        // Otherwise the first collections of a pass would pay for moving its input.
        System.gc();
    }

    @Setup(Level.Iteration)
    public void makeEngine() {
        pass = passes.begin();
    }

    @Benchmark
    public void pass(Counted counted) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        pass.run();
        counted.bytes = THREADS.getCurrentThreadAllocatedBytes() - before;
        counted.events = passes.events();
    }

    @TearDown(Level.Iteration)
    public void check() {
        Tally tally = pass.finish();
        if (!tally.equals(expected)) {
            throw new IllegalStateException(engine + " gave " + tally + " on " + trial + " instead of " + expected);
        }
    }
}
