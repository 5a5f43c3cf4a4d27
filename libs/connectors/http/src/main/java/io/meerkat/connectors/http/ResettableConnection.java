package io.meerkat.connectors.http;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.NetworkChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hc.client5.http.EndpointInfo;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.nio.AsyncClientConnectionManager;
import org.apache.hc.client5.http.nio.AsyncConnectionEndpoint;
import org.apache.hc.core5.http.nio.AsyncClientExchangeHandler;
import org.apache.hc.core5.http.nio.AsyncPushConsumer;
import org.apache.hc.core5.http.nio.HandlerFactory;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.reactor.IOSession;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * One of the library's connections, with a hold on its socket from before that is connected, so that it can be reset at
 * any stage.
 *
 * <p>While a request has no answer, SO_LINGER is 0. If the process is killed then, the kernel drops what it has not yet
 * delivered, where it would otherwise go on trying for minutes. Thread-safe.
 */
final class ResettableConnection extends AsyncConnectionEndpoint {
    private static final int RESET_ON_CLOSE = 0;
    private static final int DELIVER_ON_CLOSE = -1;

    final HttpRoute route;
    final AsyncConnectionEndpoint endpoint;
    final CompletableFuture<IOSession> socket = new CompletableFuture<>();

    private final AsyncClientConnectionManager owner;
    private final AtomicBoolean closed = new AtomicBoolean();
    private @Nullable RoundTrip user;
    private boolean abandoned;
    private volatile boolean reused;
    private volatile boolean unanswered;

    ResettableConnection(HttpRoute route, AsyncConnectionEndpoint endpoint, AsyncClientConnectionManager owner) {
        this.route = route;
        this.endpoint = endpoint;
        this.owner = owner;
    }

    synchronized void lendTo(RoundTrip roundTrip) {
        user = roundTrip;
    }

    /** Takes the connection back from its round trip, and tells whether another request could follow. */
    boolean takeBack() {
        synchronized (this) {
            user = null;
            if (abandoned) {
                return false;
            }
        }
        return isConnected();
    }

    /** Does nothing if the round trip has given the connection back, since another may be using it. */
    void reset(RoundTrip roundTrip) {
        synchronized (this) {
            if (user != roundTrip) {
                return;
            }
            abandoned = true;
        }
        close(CloseMode.IMMEDIATE);
    }

    void markReused() {
        reused = true;
    }

    boolean isReused() {
        return reused;
    }

    /** Whether the server ended it with a request open, after it had served an earlier one. */
    synchronized boolean wasDroppedInReuse() {
        return reused && unanswered && !abandoned;
    }

    void answered() {
        unanswered = false;
        linger(DELIVER_ON_CLOSE);
    }

    @Override
    public void execute(
            String id,
            AsyncClientExchangeHandler handler,
            HandlerFactory<AsyncPushConsumer> push,
            HttpContext context) {
        RoundTrip.in(context).use(this);
        unanswered = true;
        linger(RESET_ON_CLOSE);
        try {
            endpoint.execute(id, handler, push, context);
        } catch (IllegalStateException closedMeanwhile) {
            handler.failed(closedMeanwhile);
        }
    }

    @Override
    public boolean isConnected() {
        return endpoint.isConnected();
    }

    @Override
    public @Nullable EndpointInfo getInfo() {
        return endpoint.getInfo();
    }

    @Override
    public void setSocketTimeout(Timeout timeout) {
        endpoint.setSocketTimeout(timeout);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A socket that never connected needs no closing.
    public void close(CloseMode mode) {
        if (closed.getAndSet(true)) {
            return;
        }
        endpoint.close(mode);
        owner.release(endpoint, null, TimeValue.ZERO_MILLISECONDS);
        if (mode == CloseMode.IMMEDIATE) {
            // The endpoint has no socket until connecting and the TLS handshake have ended.
            socket.cancel(false);
            socket.thenAccept(session -> session.close(CloseMode.IMMEDIATE));
        }
    }

    private void linger(int seconds) {
        if (socket.isDone() && !socket.isCompletedExceptionally()) {
            try {
                ((NetworkChannel) socket.join().channel()).setOption(StandardSocketOptions.SO_LINGER, seconds);
            } catch (IOException e) {
                // It has closed, which the library reports.
            }
        }
    }
}
