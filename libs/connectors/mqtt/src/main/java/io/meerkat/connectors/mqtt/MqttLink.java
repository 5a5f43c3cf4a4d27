package io.meerkat.connectors.mqtt;

import io.meerkat.connectors.core.Causes;
import io.meerkat.connectors.core.ConnectorException;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.core.ReconnectingClient;
import io.meerkat.host.Host;
import io.meerkat.host.LogLimit;
import io.meerkat.model.Durations;
import io.meerkat.model.Times;
import io.meerkat.model.definition.MqttBroker;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a connection to a broker. Each connection is a new object, so its user can tell that it has reconnected. */
public final class MqttLink extends ReconnectingClient {
    /** The connection wakes its user, who need only look this often for timers of its own. */
    private static final long CHECK_MILLIS = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(MqttLink.class);

    private final Network network;
    private final MqttBroker broker;
    private final MqttSession session;
    private final Runnable wake;
    private final LogLimit logLimit;
    private volatile @Nullable MqttConnection connection;
    private volatile List<String> warnings = List.of();
    private boolean expectsSession;
    private boolean answerNoted;
    private @Nullable String lostSession;

    public MqttLink(Network network, MqttBroker broker, MqttSession session, Host host, Runnable wake) {
        super(nameOf(broker), host);
        this.network = network;
        this.broker = broker;
        this.session = session;
        this.wake = wake;
        this.logLimit = LogLimit.forConnection(host);
    }

    /** Notes that an earlier client should have left the session at the broker. */
    void expectSession() {
        expectsSession = true;
    }

    /** Says what the broker has lost of a lasting session, or will lose, in sentences that name it. */
    List<String> warnings() {
        return warnings;
    }

    static String nameOf(MqttBroker broker) {
        return "the MQTT broker " + broker.address();
    }

    @Override
    protected void connect() {
        answerNoted = false;
        connection = MqttConnection.dial(network, broker, session, wake);
    }

    @Override
    protected long maintain() throws ConnectorException {
        if (!answerNoted && session.lasts()) {
            current().flatMap(MqttConnection::limits).ifPresent(this::noteAnswer);
        }
        String ending = current().flatMap(MqttConnection::ending).orElse(null);
        if (MqttFailures.SPENT.equals(ending)) {
            reconnectAtOnce();
            return 0;
        } else if (ending != null) {
            throw new ConnectorException(ending);
        }
        return CHECK_MILLIS;
    }

    private void noteAnswer(BrokerLimits limits) {
        answerNoted = true;
        if (expectsSession && !limits.sessionPresent()) {
            lostSession = about("no longer had Meerkat's session at " + Times.format(host.wall())
                    + ", so what was published while Meerkat was away is lost");
        }
        expectsSession = true;
        List<String> now = new ArrayList<>(Stream.ofNullable(lostSession).toList());
        if (limits.sessionExpiry().isZero()) {
            now.add(about("keeps no session, so what is published while Meerkat is away is lost"));
        } else if (limits.sessionExpiry().compareTo(Packets.SESSION_EXPIRY) < 0) {
            now.add(about("keeps the session for only "
                    + Durations.format(limits.sessionExpiry().toMillis())
                    + ", so its messages are lost if Meerkat is away for longer"));
        }
        if (!now.isEmpty() && !now.equals(warnings) && logLimit.allows()) {
            LOG.warn("Subscribing to {}: {}", session.filters(), String.join("; ", now));
        }
        warnings = List.copyOf(now);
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
