package io.meerkat.connectors.mqtt;

import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.ConnectorException;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.ReconnectingClient;
import io.meerkat.host.Host;
import io.meerkat.model.definition.MqttBroker;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a connection to a broker. Each connection is a new object, so its user can tell that it has reconnected. */
public final class MqttLink extends ReconnectingClient {
    /** The connection wakes its user, who need only look this often for timers of its own. */
    private static final long CHECK_MILLIS = 10_000;

    private final Network network;
    private final MqttBroker broker;
    private final MqttSession session;
    private final Runnable wake;
    private volatile @Nullable MqttConnection connection;

    public MqttLink(Network network, MqttBroker broker, MqttSession session, Host host, Runnable wake) {
        super(nameOf(broker), host);
        this.network = network;
        this.broker = broker;
        this.session = session;
        this.wake = wake;
    }

    static String nameOf(MqttBroker broker) {
        return "the MQTT broker " + broker.address();
    }

    @Override
    protected void connect() {
        connection = MqttConnection.dial(network, broker, session, wake);
    }

    @Override
    protected long maintain() throws ConnectorException {
        String ending = current().flatMap(MqttConnection::ending).orElse(null);
        if (MqttFailures.SPENT.equals(ending)) {
            reconnectAtOnce();
            return 0;
        } else if (ending != null) {
            throw new ConnectorException(ending);
        }
        return CHECK_MILLIS;
    }

    @Override
    protected String describe(Throwable failure) {
        return Causes.describe(failure);
    }

    @Override
    public boolean isConnected() {
        return open().isPresent();
    }

    /** Returns the latest connection. One that has ended stays, with its messages, until the next step. */
    Optional<MqttConnection> current() {
        return Optional.ofNullable(connection);
    }

    /** Returns the connection if it is open. */
    public Optional<MqttConnection> open() {
        return current().filter(MqttConnection::isOpen);
    }

    @Override
    public Optional<String> problem() {
        return super.problem().or(() -> open().flatMap(MqttConnection::trouble).map(this::about));
    }

    @Override
    public void close() {
        current().ifPresent(MqttConnection::close);
        connection = null;
    }
}
