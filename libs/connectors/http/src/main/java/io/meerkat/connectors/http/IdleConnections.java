package io.meerkat.connectors.http;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.core5.io.CloseMode;
import org.jspecify.annotations.Nullable;

/**
 * Decides which connections are used again.
 *
 * <p>A request that is written to a connection which the server is just closing is lost. It looks the same as one that
 * the server took and did not answer, so it cannot be repeated either. And what a server says is no guide, as many small
 * ones close after each answer without a word. So each request gets a new connection, until the server has been seen to
 * leave one open and idle for a second. From then on, a connection is used again within half of that time. Thread-safe.
 */
final class IdleConnections {
    private static final long TRIAL_NANOS = MILLISECONDS.toNanos(1000);
    private static final long REUSE_NANOS = TRIAL_NANOS / 2;
    private static final long MEMORY_NANOS = MINUTES.toNanos(1);

    /** A device that serves one connection at a time is held up by a trial, so only a busy server gets one. */
    private static final int BUSY_AFTER_CALLS = 8;

    private static final Executor SOON = CompletableFuture.delayedExecutor(100, MILLISECONDS, Runnable::run);

    private record Idle(ResettableConnection connection, long sinceNanos) {}

    private static final class Server {
        /** The newest is last. */
        final Deque<Idle> idle = new ArrayDeque<>();

        @Nullable
        Idle onTrial;

        boolean keepsConnections;
        long noTrialBeforeNanos = System.nanoTime();
        int callsInARow;
        long calledNanos;
    }

    private final Map<HttpRoute, Server> servers = new HashMap<>();
    private boolean sweeping;

    /** Returns null if the request needs a new connection. */
    synchronized @Nullable ResettableConnection take(HttpRoute route) {
        Server server = servers.get(route);
        Idle newest = server == null ? null : server.idle.peekLast();
        if (server == null || newest == null || System.nanoTime() - newest.sinceNanos() > REUSE_NANOS) {
            return null;
        }
        server.keepsConnections &= newest.connection().isConnected();
        return server.keepsConnections ? server.idle.removeLast().connection() : null;
    }

    /** Returns false if the connection is not kept, in which case the caller closes it. */
    synchronized boolean offer(ResettableConnection connection) {
        Server server = servers.computeIfAbsent(connection.route, route -> new Server());
        long now = System.nanoTime();
        server.callsInARow =
                now - server.calledNanos < REUSE_NANOS ? Math.min(server.callsInARow + 1, BUSY_AFTER_CALLS) : 1;
        server.calledNanos = now;
        if (!sweeping) {
            sweeping = true;
            SOON.execute(this::sweep);
        }
        if (server.keepsConnections) {
            server.idle.addLast(new Idle(connection, now));
            return true;
        }
        if (server.onTrial == null && server.callsInARow == BUSY_AFTER_CALLS && now - server.noTrialBeforeNanos >= 0) {
            server.onTrial = new Idle(connection, now);
            return true;
        }
        return false;
    }

    /**
     * Stops reusing connections to a server that has closed one under a request. Some do that only when they have many,
     * which no trial shows.
     */
    synchronized void distrust(HttpRoute route) {
        Server server = servers.get(route);
        if (server != null) {
            server.keepsConnections = false;
            server.noTrialBeforeNanos = System.nanoTime() + MEMORY_NANOS;
        }
    }

    private void sweep() {
        takeExpired().forEach(connection -> connection.close(CloseMode.GRACEFUL));
    }

    private synchronized List<ResettableConnection> takeExpired() {
        long now = System.nanoTime();
        List<ResettableConnection> expired = new ArrayList<>();
        for (Server server : servers.values()) {
            while (!server.idle.isEmpty() && now - server.idle.getFirst().sinceNanos() > REUSE_NANOS) {
                expired.add(server.idle.removeFirst().connection());
            }
            Idle trial = server.onTrial;
            if (trial != null && now - trial.sinceNanos() > TRIAL_NANOS) {
                server.keepsConnections = trial.connection().isConnected();
                server.onTrial = null;
                expired.add(trial.connection());
            }
        }
        servers.values().removeIf(server -> now - server.calledNanos > MEMORY_NANOS);
        sweeping = !servers.isEmpty();
        if (sweeping) {
            SOON.execute(this::sweep);
        }
        return expired;
    }
}
