package io.meerkat.host;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

final class SystemHost implements Host {
    private final long startNanos = System.nanoTime();
    private final SecureRandom random = new SecureRandom();

    @Override
    public long wall() {
        return System.currentTimeMillis();
    }

    @Override
    public long elapsed() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    }

    @Override
    public String newId() {
        return HexFormat.of().toHexDigits(random.nextLong());
    }

    @Override
    public Worker worker(String name, LongSupplier step) {
        return new ThreadWorker(name, step);
    }
}
