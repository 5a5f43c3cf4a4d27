package io.meerkat.connectors.outlets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.InvalidCallException;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.testing.Target;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What holds for every protocol with no server. No client is ever given a link-local address: the guard is tested by
 * itself, and the clients with a guard that refuses loopback.
 */
class GuardTest extends OutletsFixture {
    private static final String PROTOCOLS = """
            http,  http://127.0.0.1:%d/,               method,   POST
            mqtt,  tcp://127.0.0.1:%d,                 topic,    t
            amqp,  amqp://127.0.0.1:%d,                queue,    q
            kafka, kafka://127.0.0.1:%d,               topic,    t
            jdbc,  jdbc:postgresql://127.0.0.1:%d/db,  username, u
            jdbc,  jdbc:h2:tcp://127.0.0.1:%d/db,      username, u
            """;

    private String protocol = "http";

    @Override
    String protocol() {
        return protocol;
    }

    @Override
    Map<String, ?> usual() {
        return Map.of();
    }

    @ParameterizedTest
    @ValueSource(strings = {"169.254.7.7", "fe80::7", "febf::7", "::ffff:169.254.7.7"})
    void theGuardRefusesANameWithALinkLocalAddress(String literal) {
        var network = new Network(name -> null, host -> InetAddress.getAllByName(literal));

        assertThatThrownBy(() -> network.addressOf("inner.test"))
                .isInstanceOf(InvalidCallException.class)
                .hasMessage("inner.test has a link-local address, which Meerkat never calls");
    }

    @ParameterizedTest
    @CsvSource(textBlock = PROTOCOLS)
    void everyProtocolAsksTheGuardFirst(String name, String url, String property, String value) {
        protocol = name;
        resolver = host -> {
            throw new InvalidCallException("the guard refuses " + host);
        };

        expect(call("url", url.formatted(Target.unusedPort()), property, value), Verdict.INVALID, "the guard refuses");
    }

    @ParameterizedTest
    @CsvSource(textBlock = PROTOCOLS)
    void aServerThatNeverSpeaksCostsOnlyTheTimeout(String name, String url, String property, String value)
            throws IOException {
        protocol = name;
        try (var silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            var result = call("url", url.formatted(silent.getLocalPort()), property, value, "timeout", "100ms");

            assertThat(result.reason()).contains("within 100ms");
            // Only HTTP sends before it has heard from the server.
            assertThat(result.verdict() == Verdict.UNREACHABLE || name.equals("http"))
                    .isTrue();
        }
    }

    @Test
    void theHttpClientHasNoThreadBeforeItsFirstCall() {
        assertThat(clientThreads()).isEmpty();
        try (var target = new Target()) {
            succeed("url", target.url("/"));
        }
        assertThat(clientThreads()).isNotEmpty();
    }
}
