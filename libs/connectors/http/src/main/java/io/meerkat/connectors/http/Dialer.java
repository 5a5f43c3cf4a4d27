package io.meerkat.connectors.http;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.meerkat.connectors.core.Network;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.net.NamedEndpoint;
import org.apache.hc.core5.reactor.ConnectionInitiator;
import org.apache.hc.core5.reactor.IOSession;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * Opens a socket to the first of a host's permitted addresses that accepts one. The library would look the name up on
 * whichever thread needs the socket, and so hold up all other calls. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches the socket's future.
final class Dialer {
    /** How long an address has to itself before the next is tried beside it, as in Happy Eyeballs (RFC 8305). */
    private static final Executor AFTER_HEAD_START =
            CompletableFuture.delayedExecutor(250, MILLISECONDS, Runnable::run);

    private final Network network;
    private final Executor threads;
    private final Map<String, CompletableFuture<List<InetAddress>>> lookUps = new ConcurrentHashMap<>();

    Dialer(Network network, Executor threads) {
        this.network = network;
        this.threads = threads;
    }

    /** Returns at once. Cancelling {@code socket} gives up. */
    void dial(
            ConnectionInitiator reactor,
            NamedEndpoint host,
            @Nullable Object attachment,
            CompletableFuture<IOSession> socket) {
        lookUp(host.getHostName())
                .thenAccept(addresses -> new Race(reactor, host, attachment, addresses, socket).tryNext())
                .exceptionally(failure -> {
                    socket.completeExceptionally(failure);
                    return null;
                });
    }

    /** Looking up blocks, so all who wait for the same name share one thread. */
    private CompletableFuture<List<InetAddress>> lookUp(String host) {
        var addresses = new CompletableFuture<List<InetAddress>>();
        var running = lookUps.putIfAbsent(host, addresses);
        if (running != null) {
            return running;
        }
        threads.execute(() -> {
            try {
                List<InetAddress> found = network.addressesOf(host);
                lookUps.remove(host, addresses);
                addresses.complete(found);
            } catch (UnknownHostException | RuntimeException e) {
                lookUps.remove(host, addresses);
                addresses.completeExceptionally(e);
            }
        });
        return addresses;
    }

    private static final class Race implements FutureCallback<IOSession> {
        private final ConnectionInitiator reactor;
        private final NamedEndpoint host;
        private final @Nullable Object attachment;
        private final List<InetAddress> addresses;
        private final CompletableFuture<IOSession> socket;
        private final AtomicInteger tried = new AtomicInteger();
        private final AtomicInteger failed = new AtomicInteger();

        Race(
                ConnectionInitiator reactor,
                NamedEndpoint host,
                @Nullable Object attachment,
                List<InetAddress> addresses,
                CompletableFuture<IOSession> socket) {
            this.reactor = reactor;
            this.host = host;
            this.attachment = attachment;
            this.addresses = addresses;
            this.socket = socket;
        }

        void tryNext() {
            int index = tried.getAndIncrement();
            if (index >= addresses.size() || socket.isDone()) {
                return;
            }
            var address = new InetSocketAddress(addresses.get(index), host.getPort());
            Future<IOSession> attempt = reactor.connect(host, address, null, Timeout.DISABLED, attachment, this);
            socket.whenComplete((session, failure) -> attempt.cancel(false));
            if (index + 1 < addresses.size()) {
                AFTER_HEAD_START.execute(this::tryNext);
            }
        }

        @Override
        public void completed(IOSession session) {
            if (!socket.complete(session)) {
                session.close(CloseMode.IMMEDIATE);
            }
        }

        @Override
        public void failed(Exception failure) {
            if (failed.incrementAndGet() == addresses.size()) {
                socket.completeExceptionally(failure);
            } else {
                tryNext();
            }
        }

        @Override
        public void cancelled() {
            failed(new ClosedChannelException());
        }
    }
}
