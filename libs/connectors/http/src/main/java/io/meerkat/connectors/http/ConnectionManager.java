package io.meerkat.connectors.http;

import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.ConnectorException;
import io.meerkat.connectors.core.InvalidCallException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.concurrent.Future;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.TlsConfig;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManagerBuilder;
import org.apache.hc.client5.http.nio.AsyncClientConnectionManager;
import org.apache.hc.client5.http.nio.AsyncConnectionEndpoint;
import org.apache.hc.client5.http.ssl.ClientTlsStrategyBuilder;
import org.apache.hc.client5.http.ssl.DefaultHostnameVerifier;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.core5.concurrent.BasicFuture;
import org.apache.hc.core5.concurrent.FutureCallback;
import org.apache.hc.core5.concurrent.FutureContribution;
import org.apache.hc.core5.http.ConnectionClosedException;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.http2.HttpVersionPolicy;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.reactor.ConnectionInitiator;
import org.apache.hc.core5.reactor.ssl.SSLBufferMode;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * Gives each request a connection of its own at once, however many hang. The library's manager sets connections up, while
 * {@link Dialer} opens their sockets and {@link IdleConnections} keeps them between requests. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome reaches a callback.
final class ConnectionManager implements AsyncClientConnectionManager {
    private final Dialer dialer;
    private final IdleConnections idle = new IdleConnections();
    private final AsyncClientConnectionManager library;

    /** Takes a while, as it loads the trust store. */
    ConnectionManager(Dialer dialer) throws NoSuchAlgorithmException {
        this.dialer = dialer;
        this.library = PoolingAsyncClientConnectionManagerBuilder.create()
                .setPoolConcurrencyPolicy(PoolConcurrencyPolicy.LAX)
                .setMaxConnPerRoute(Integer.MAX_VALUE)
                .setDnsResolver(new LeftToDialer())
                .setDefaultConnectionConfig(ConnectionConfig.custom()
                        .setConnectTimeout(Timeout.DISABLED)
                        .setSocketTimeout(Timeout.DISABLED)
                        .build())
                // Small devices and some servers choke on an offer of HTTP/2.
                .setDefaultTlsConfig(TlsConfig.custom()
                        .setVersionPolicy(HttpVersionPolicy.FORCE_HTTP_1)
                        .setHandshakeTimeout(Timeout.DISABLED)
                        .build())
                .setTlsStrategy(ClientTlsStrategyBuilder.create()
                        .setSslContext(SSLContext.getDefault())
                        // Java's own check refuses every certificate for a host name with '_'.
                        .setHostVerificationPolicy(HostnameVerificationPolicy.CLIENT)
                        .setHostnameVerifier(new DefaultHostnameVerifier())
                        // A connection that waits then holds no buffers.
                        .setSslBufferMode(SSLBufferMode.DYNAMIC)
                        .buildAsync())
                .build();
    }

    @Override
    public Future<AsyncConnectionEndpoint> lease(
            String id,
            HttpRoute route,
            @Nullable Object state,
            Timeout timeout,
            FutureCallback<AsyncConnectionEndpoint> callback) {
        var leased = new BasicFuture<>(callback);
        ResettableConnection kept = idle.take(route);
        if (kept != null) {
            kept.markReused();
            leased.completed(kept);
            return leased;
        }
        library.lease(id, route, null, Timeout.DISABLED, new FutureContribution<>(leased) {
            @Override
            public void completed(AsyncConnectionEndpoint endpoint) {
                leased.completed(new ResettableConnection(route, endpoint, library));
            }
        });
        return leased;
    }

    @Override
    public Future<AsyncConnectionEndpoint> connect(
            AsyncConnectionEndpoint endpoint,
            ConnectionInitiator reactor,
            @Nullable Timeout timeout,
            @Nullable Object attachment,
            HttpContext context,
            FutureCallback<AsyncConnectionEndpoint> callback) {
        var connection = (ResettableConnection) endpoint;
        RoundTrip.in(context).use(connection);
        if (connection.socket.isDone()) {
            // The library would replace a socket that has just closed, and leave out a proxy's tunnel and the TLS in
            // it.
            var refused = new BasicFuture<>(callback);
            refused.failed(new ConnectionClosedException());
            return refused;
        }
        ConnectionInitiator dialing = (host, unresolved, local, limit, protocol, opened) -> {
            connection.socket.whenComplete((session, failure) -> {
                if (failure == null) {
                    opened.completed(session);
                } else {
                    opened.failed(blame(connection.route, failure));
                }
            });
            dialer.dial(reactor, host, protocol, connection.socket);
            return connection.socket;
        };
        return library.connect(connection.endpoint, dialing, timeout, attachment, context, callback);
    }

    @Override
    public void upgrade(AsyncConnectionEndpoint endpoint, @Nullable Object attachment, HttpContext context) {
        library.upgrade(((ResettableConnection) endpoint).endpoint, attachment, context);
    }

    @Override
    public void upgrade(
            AsyncConnectionEndpoint endpoint,
            @Nullable Object attachment,
            HttpContext context,
            FutureCallback<AsyncConnectionEndpoint> callback) {
        library.upgrade(((ResettableConnection) endpoint).endpoint, attachment, context, callback);
    }

    @Override
    public void release(AsyncConnectionEndpoint endpoint, @Nullable Object state, TimeValue keepAlive) {
        var connection = (ResettableConnection) endpoint;
        if (connection.wasDroppedInReuse()) {
            idle.distrust(connection.route);
        }
        if (!connection.takeBack() || !idle.offer(connection)) {
            connection.close(CloseMode.GRACEFUL);
        }
    }

    @Override
    public void close(CloseMode mode) {
        library.close(mode);
    }

    @Override
    public void close() {
        close(CloseMode.IMMEDIATE);
    }

    private static IOException blame(HttpRoute route, Throwable failure) {
        return route.getProxyHost() == null || Causes.has(failure, InvalidCallException.class)
                ? new IOException(failure)
                : new ConnectorException("cannot be reached: the proxy " + Causes.describe(failure));
    }

    private static final class LeftToDialer extends SystemDefaultDnsResolver {
        @Override
        public List<InetSocketAddress> resolve(String host, int port) {
            return List.of(InetSocketAddress.createUnresolved(host, port));
        }
    }
}
