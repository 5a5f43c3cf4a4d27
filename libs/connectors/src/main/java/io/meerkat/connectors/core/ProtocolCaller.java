package io.meerkat.connectors.core;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.meerkat.model.definition.Call;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The calls of one protocol. Each server has a lane: one thread and one connection, so that its messages leave in the
 * order of their calls and a dead server delays no other. A lane connects only for a call, holds a message only until its
 * timeout, never sends one twice, and ends when it has been idle. Thread-safe.
 */
public final class ProtocolCaller<C extends Call, M> implements AutoCloseable {
    public static final String THREAD_NAME = "outbound-lane";

    private record Job<C, M>(C call, M message, SendAttempt errand) {}

    private final Protocol<C, M> protocol;
    private final Duration idle;
    private final Map<Object, Lane> lanes = new HashMap<>();
    private boolean closed;

    public ProtocolCaller(Protocol<C, M> protocol, Duration idle) {
        this.protocol = protocol;
        this.idle = idle;
    }

    /** As {@link Caller#call}. */
    public CompletableFuture<CallResult> call(C call, Placeholders values, String idempotencyKey) {
        M message;
        try {
            message = protocol.prepare(call, values, idempotencyKey);
        } catch (RuntimeException e) {
            return CompletableFuture.completedFuture(CallResult.invalid(e));
        }
        var job = new Job<>(call, message, new SendAttempt(protocol.nameOf(call), call.timeout()));
        add(job);
        return job.errand().result();
    }

    /** Returns at once. What is waiting is not sent. */
    @Override
    public synchronized void close() {
        closed = true;
        notifyAll();
    }

    private synchronized void add(Job<C, M> job) {
        Object server = protocol.serverOf(job.call());
        Lane lane = lanes.get(server);
        if (lane == null) {
            lane = new Lane(server);
            new Daemons(THREAD_NAME).newThread(lane::run).start();
            lanes.put(server, lane);
        }
        lane.add(job);
        notifyAll();
    }

    private final class Lane {
        private final Object server;
        private final Map<SendAttempt, Job<C, M>> waiting = new LinkedHashMap<>();
        private int unfinished;
        private long usedAt = System.nanoTime();
        private Protocol.@Nullable Outlet<M> outlet;

        Lane(Object server) {
            this.server = server;
        }

        @SuppressWarnings("FutureReturnValueIgnored") // Counting cannot fail.
        void add(Job<C, M> job) {
            waiting.put(job.errand(), job);
            unfinished++;
            job.errand().result().thenRun(() -> {
                synchronized (ProtocolCaller.this) {
                    waiting.remove(job.errand());
                    unfinished--;
                    usedAt = System.nanoTime();
                }
            });
        }

        void run() {
            try {
                for (Job<C, M> job = take(); job != null; job = take()) {
                    send(job);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                synchronized (ProtocolCaller.this) {
                    lanes.remove(server, this);
                }
                takeAll().forEach(job -> job.errand().lose("was not called, because Meerkat is stopping"));
                disconnect();
            }
        }

        private void send(Job<C, M> job) throws InterruptedException {
            try {
                if (outlet == null || !outlet.isOpen()) {
                    disconnect();
                    outlet = protocol.connect(job.call());
                }
                outlet.send(job.message(), job.errand());
            } catch (IOException | RuntimeException e) {
                // Those that waited for the same connection share its failure, rather than each waiting for their own.
                List<Job<C, M>> failed = outlet == null ? takeAll() : new ArrayList<>();
                failed.add(job);
                for (Job<C, M> each : failed) {
                    if (e instanceof InvalidCallException) {
                        each.errand().end(CallResult.invalid(e));
                    } else {
                        each.errand().lose(protocol.describe(e));
                    }
                }
            }
        }

        /** Null once the lane has ended, from when no call can find it. */
        private @Nullable Job<C, M> take() throws InterruptedException {
            synchronized (ProtocolCaller.this) {
                while (waiting.isEmpty() && !closed && nanosToLive() > 0) {
                    NANOSECONDS.timedWait(ProtocolCaller.this, nanosToLive());
                }
                if (waiting.isEmpty() || closed) {
                    lanes.remove(server);
                    return null;
                }
                return waiting.remove(waiting.keySet().iterator().next());
            }
        }

        private long nanosToLive() {
            return idle.toNanos() - (unfinished > 0 ? 0 : System.nanoTime() - usedAt);
        }

        private List<Job<C, M>> takeAll() {
            synchronized (ProtocolCaller.this) {
                List<Job<C, M>> all = new ArrayList<>(waiting.values());
                waiting.clear();
                return all;
            }
        }

        private void disconnect() {
            Protocol.Outlet<M> last = outlet;
            outlet = null;
            if (last != null) {
                last.close();
            }
        }
    }
}
