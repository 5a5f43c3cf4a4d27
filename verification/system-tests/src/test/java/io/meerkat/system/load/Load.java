package io.meerkat.system.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * Posts for a set time. Each post has its place in a timetable, and delays count from there, so a receiver that holds
 * its senders up cannot hide that.
 */
final class Load {
    /** As a rate: each connection posts again as soon as it is answered. */
    static final double FLAT_OUT = 1e9;

    private final double postsASecond;
    private final Duration length;
    private final AtomicLong next = new AtomicLong();
    private final AtomicLong accepted = new AtomicLong();
    private IntFunction<Connection> connector = Connection::new;
    private volatile long start;
    private double seconds;

    Load(double postsASecond, Duration length) {
        this.postsASecond = postsASecond;
        this.length = length;
    }

    /** Has it post to another route, which is given without {@code /api/v1}. */
    Load to(String path, String contentType) {
        connector = port -> new Connection(port, path, contentType);
        return this;
    }

    /** Returns when the time is up. Any answer but 202 fails the run. */
    Load run(Site site, int connections, LongFunction<String> bodyOfPost) {
        int port = site.deployment().first(Service.RECEIVER).port();
        start = System.nanoTime();
        List<CompletableFuture<Void>> senders = Stream.generate(() ->
                        CompletableFuture.runAsync(() -> send(port, bodyOfPost), work -> new Thread(work).start()))
                .limit(connections)
                .toList();
        senders.forEach(CompletableFuture::join);
        seconds = Math.max(length.toNanos(), System.nanoTime() - start) / 1e9;
        return this;
    }

    /** By {@link System#nanoTime}. */
    long dueAt(long post) {
        return start + (long) (post * 1e9 / postsASecond);
    }

    /** The posts that were accepted are those below this number. */
    long accepted() {
        return accepted.get();
    }

    double acceptedASecond() {
        return accepted.get() / seconds;
    }

    private void send(int port, LongFunction<String> bodyOfPost) {
        long end = start + length.toNanos();
        try (Connection connection = connector.apply(port)) {
            while (System.nanoTime() < end) {
                long post = next.getAndIncrement();
                if (dueAt(post) >= end) {
                    return;
                }
                byte[] body = bodyOfPost.apply(post).getBytes(UTF_8);
                while (System.nanoTime() < dueAt(post)) {
                    LockSupport.parkNanos(dueAt(post) - System.nanoTime());
                }
                int status = connection.post(body);
                if (status != 202) {
                    throw new IllegalStateException("post " + post + " was answered with " + status);
                }
                accepted.incrementAndGet();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
