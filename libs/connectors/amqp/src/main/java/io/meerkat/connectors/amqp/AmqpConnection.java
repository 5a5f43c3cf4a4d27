package io.meerkat.connectors.amqp;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ResolvedInetAddress;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.StrictExceptionHandler;
import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.Daemons;
import io.meerkat.connectors.core.Network;
import io.meerkat.model.definition.Access;
import io.meerkat.model.definition.AmqpBroker;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a broker, which never comes back once it has ended: the client's own recovery would dial an address
 * that nobody had checked. Its threads end with it.
 */
public final class AmqpConnection implements AutoCloseable {
    public static final String THREAD_NAME = "amqp-client";

    private static final int HEARTBEAT_SECONDS = 10;
    private static final int PATIENCE_MILLIS = 10_000;
    private static final int GOODBYE_MILLIS = 1_000;

    private final Connection connection;
    private volatile @Nullable Socket socket;

    /**
     * Blocks while it connects and logs in, as {@code guest} if no user is given.
     *
     * @param name what the broker's operator sees
     * @param maxMessageBytes a larger message from the broker ends the connection
     */
    public AmqpConnection(AmqpBroker broker, Network network, String name, int maxMessageBytes) throws IOException {
        var address = new ResolvedInetAddress(broker.host(), network.addressOf(broker.host()), broker.port());
        var factory = new ConnectionFactory();
        factory.setVirtualHost(broker.virtualHost());
        factory.setAutomaticRecoveryEnabled(false);
        factory.setRequestedHeartbeat(HEARTBEAT_SECONDS);
        factory.setConnectionTimeout(PATIENCE_MILLIS);
        factory.setHandshakeTimeout(PATIENCE_MILLIS);
        factory.setChannelRpcTimeout(PATIENCE_MILLIS);
        factory.setMaxInboundMessageBodySize(maxMessageBytes);
        factory.setThreadFactory(new Daemons(THREAD_NAME));
        factory.setExceptionHandler(new Quiet());
        factory.setSocketConfigurator(factory.getSocketConfigurator().andThen(made -> socket = made));
        try {
            secure(factory, broker.access(), network);
            connection = factory.newConnection(null, () -> List.of(address), name);
        } catch (IOException | TimeoutException | GeneralSecurityException | ShutdownSignalException e) {
            cut();
            throw new IOException(e);
        }
    }

    /** The client's own, for opening channels. */
    public Connection connection() {
        return connection;
    }

    /** Why a connection could not be made or has ended, to follow the broker's name. Safe to show. */
    public static String describe(Throwable failure) {
        if (Causes.has(failure, AuthenticationFailureException.class)) {
            return "refused the username or password";
        }
        return switch (replyCode(failure)) {
            case 0 -> Causes.unreachable(failure);
            case AMQP.NOT_ALLOWED -> "has no such virtual host, or does not let this user in to it";
            case AMQP.CONNECTION_FORCED -> "closed the connection";
            case AMQP.ACCESS_REFUSED -> "does not allow this user to do that (403)";
            case AMQP.NOT_FOUND -> "has no such exchange or queue (404)";
            default -> "refused with the code " + replyCode(failure);
        };
    }

    /** The broker's code, if it was the broker that closed a channel or the connection; otherwise 0. */
    public static int replyCode(Throwable failure) {
        Object reason = Causes.find(failure, ShutdownSignalException.class)
                .filter(signal -> !signal.isInitiatedByApplication())
                .map(ShutdownSignalException::getReason)
                .orElse(null);
        if (reason instanceof AMQP.Channel.Close close) {
            return close.getReplyCode();
        }
        return reason instanceof AMQP.Connection.Close close ? close.getReplyCode() : 0;
    }

    /** Returns at once, since even the goodbye can block on a broker that has stopped reading. */
    @Override
    public void close() {
        var threads = new Daemons(THREAD_NAME);
        Thread goodbye = threads.newThread(() -> connection.abort(GOODBYE_MILLIS));
        goodbye.start();
        threads.newThread(() -> {
                    try {
                        goodbye.join(GOODBYE_MILLIS);
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                    cut();
                })
                .start();
    }

    /** Resets it. After an ordinary close, the system would go on trying to send what is in its buffer. */
    private void cut() {
        try (Socket current = socket) {
            if (current != null) {
                current.setSoLinger(true, 0);
            }
        } catch (IOException e) {
            // It was closed already.
        }
    }

    private static void secure(ConnectionFactory factory, Access access, Network network)
            throws IOException, GeneralSecurityException {
        if (access.username() != null) {
            factory.setUsername(network.fill(access.username(), "username"));
            factory.setPassword(access.password() == null ? "" : network.fill(access.password(), "password"));
        }
        if (access.tls()) {
            factory.useSslProtocol(Network.tls(access.authorities()));
            factory.enableHostnameVerification();
        }
    }

    /** The owner learns of each failure through its channels, and reports it in words that are safe to show. */
    private final class Quiet extends StrictExceptionHandler {
        @Override
        public void handleUnexpectedConnectionDriverException(Connection failed, Throwable cause) {
            cut();
        }

        @Override
        protected void log(String message, Throwable cause) {}
    }
}
