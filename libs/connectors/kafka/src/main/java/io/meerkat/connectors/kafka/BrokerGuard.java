package io.meerkat.connectors.kafka;

import io.meerkat.connectors.core.InvalidCallException;
import io.meerkat.connectors.core.Network;
import io.meerkat.model.definition.Access;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one Kafka client away from link-local addresses, and from answers of unlimited size. The client has no setting
 * for either: it connects to whatever brokers the cluster names, and allocates whatever the first four bytes of an answer
 * say, which is 350 MB from a TLS port and 1.2 GB from a web server.
 *
 * <p>The only public way into its connections is to supply their {@link SSLEngine}, so the client is always told to use
 * TLS, and gets a {@link WatchedEngine} that encrypts only if the definition asks for that. A host is checked when an
 * answer lists it as a broker or coordinator, before the client has read that answer. It is checked again for each
 * connection, before the first byte is sent, since a name can change its address and an error can name a new leader. The
 * client has begun the TCP handshake by then. Thread-safe.
 */
final class BrokerGuard {
    private static final int MOST_REMEMBERED_HOSTS = 1_000;

    private final Network network;
    private final SSLContext tls;
    private final boolean encrypts;

    /** A cluster lists its brokers again and again, and looking one up can block. */
    private final Set<String> listedHosts = ConcurrentHashMap.newKeySet();

    private volatile @Nullable InvalidCallException refusal;

    BrokerGuard(Access access, Network network) throws IOException {
        this.network = network;
        this.encrypts = access.tls();
        try {
            this.tls = Network.tls(access.authorities());
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
    }

    /** Returns why a host was refused, if one was. The client is of no more use then. */
    Optional<InvalidCallException> refusal() {
        return Optional.ofNullable(refusal);
    }

    /**
     * Throws {@link InvalidCallException} if the client could reach a link-local address by this name. The client tries
     * each address of the first one's family, and may keep them for longer than the resolver does. So after one refusal
     * every host is refused.
     *
     * @return whether the name is known
     */
    boolean checkIfKnown(String host) {
        InvalidCallException earlier = refusal;
        if (earlier != null) {
            throw earlier;
        }
        try {
            InetAddress[] addresses = network.resolver().resolve(host);
            for (InetAddress address : addresses) {
                if (address instanceof Inet4Address == addresses[0] instanceof Inet4Address) {
                    Network.permitted(host, address);
                }
            }
            return true;
        } catch (UnknownHostException e) {
            return false;
        } catch (InvalidCallException e) {
            refusal = e;
            throw e;
        }
    }

    /** Throws to make the client close the socket that it has just opened. */
    SSLEngine engineFor(String host, int port) {
        if (!checkIfKnown(host)) {
            throw new UncheckedIOException(new UnknownHostException(host));
        }
        return new WatchedEngine(Network.clientEngine(tls, host, port), encrypts, new AnswerWatcher(this::checkListed));
    }

    private void checkListed(String host) {
        if (listedHosts.size() >= MOST_REMEMBERED_HOSTS) {
            listedHosts.clear();
        }
        if (refusal != null || (!host.isEmpty() && listedHosts.add(host))) {
            // The client cannot connect to a broker whose name is unknown, but can still use the others.
            checkIfKnown(host);
        }
    }
}
