package io.meerkat.host;

import java.util.function.LongSupplier;

/** The clocks, ids and threads that a service's logic may use, so that a simulation can replace them. Thread-safe. */
public interface Host {
    /** The real machine. */
    Host SYSTEM = new SystemHost();

    /** Milliseconds since 1970. It may be wrong, and may step either way. */
    long wall();

    /** Milliseconds since the process started. It never goes back. */
    long elapsed();

    /** Sixteen random hexadecimal digits. */
    String newId();

    /** A worker that has not started yet. Its step returns how many milliseconds may pass before the next. */
    Worker worker(String name, LongSupplier step);
}
