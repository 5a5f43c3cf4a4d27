package io.meerkat.benchmarks.engines;

import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** An engine, which takes its input as values of type {@code E}. */
public interface Contender<E> {
    /** An engine that has its rules. */
    interface Session<E> extends AutoCloseable {
        void feed(List<E> input);

        /** Asked once, after the last event. */
        Tally tally();

        @Override
        default void close() {}
    }

    String name();

    /** Is not timed, and its result may be fed to any number of sessions. */
    List<E> convert(Job job, List<Sample> samples);

    Session<E> open(Job job);

    default boolean runs(Variant variant) {
        return true;
    }

    /** A smaller variant, for one that would take this engine too long. */
    default Variant insteadOf(Variant variant) {
        return variant;
    }

    /** Meerkat, the peers if they were built, and the loops. */
    static List<Contender<?>> all() {
        Stream<Contender<?>> peers =
                ServiceLoader.load(Contender.class).stream().map(ServiceLoader.Provider::get);
        return Stream.<Stream<Contender<?>>>of(Stream.of(new Meerkat()), peers, Stream.of(new Loops()))
                .flatMap(some -> some)
                .toList();
    }
}
