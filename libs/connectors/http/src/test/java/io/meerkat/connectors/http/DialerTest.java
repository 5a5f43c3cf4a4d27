package io.meerkat.connectors.http;

import static io.meerkat.host.testing.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.meerkat.connectors.core.InvalidCallException;
import io.meerkat.connectors.core.Network;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.reactor.ConnectionInitiator;
import org.apache.hc.core5.reactor.IOSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Addresses are only noted here, so that not even a broken guard would open a socket. */
class DialerTest {
    private final List<String> tried = new CopyOnWriteArrayList<>();
    private final List<CompletableFuture<IOSession>> attempts = new CopyOnWriteArrayList<>();
    private final CompletableFuture<IOSession> socket = new CompletableFuture<>();

    @ParameterizedTest
    @ValueSource(strings = {"169.254.7.7", "fe80::7", "::ffff:169.254.7.7"})
    void refusesAHostWithALinkLocalAddress(String address) {
        dial(address);

        assertThatThrownBy(socket::join)
                .cause()
                .isInstanceOf(InvalidCallException.class)
                .hasMessage("relay.test has a link-local address, which Meerkat never calls");
        assertThat(tried).isEmpty();
    }

    @Test
    void triesFurtherAddressesBesideASilentOneButNoneThatIsLinkLocal() {
        dial("fe80::7", "127.0.0.2", "169.254.7.7", "127.0.0.3");

        await().atMost(PATIENCE).until(() -> attempts.size() >= 2);
        assertThat(tried).containsExactly("127.0.0.2", "127.0.0.3");
        assertThat(attempts).noneMatch(CompletableFuture::isDone);

        socket.cancel(false);
        await().atMost(PATIENCE).until(() -> attempts.stream().allMatch(CompletableFuture::isCancelled));
    }

    private void dial(String... literals) {
        var network = new Network(name -> null, host -> {
            var addresses = new InetAddress[literals.length];
            for (int i = 0; i < literals.length; i++) {
                addresses[i] = InetAddress.getByName(literals[i]);
            }
            return addresses;
        });
        ConnectionInitiator noting = (host, address, local, timeout, attachment, callback) -> {
            tried.add(((InetSocketAddress) address).getAddress().getHostAddress());
            var attempt = new CompletableFuture<IOSession>();
            attempts.add(attempt);
            return attempt;
        };
        new Dialer(network, Runnable::run).dial(noting, new HttpHost("relay.test", 80), null, socket);
    }
}
