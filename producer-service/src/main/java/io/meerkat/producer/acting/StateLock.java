package io.meerkat.producer.acting;

import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;

/** Guards all of the producer's state in memory. Whoever takes it first brings the clock up to date. */
final class StateLock {
    private final Lock lock;
    private final Runnable tick;

    StateLock(Lock lock, Runnable tick) {
        this.lock = lock;
        this.tick = tick;
    }

    <T> T call(Supplier<T> work) {
        lock.lock();
        try {
            tick.run();
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    void run(Runnable work) {
        var unused = call(() -> {
            work.run();
            return true;
        });
    }
}
