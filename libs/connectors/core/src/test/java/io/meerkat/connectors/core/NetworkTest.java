package io.meerkat.connectors.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.connectors.testing.Relay;
import io.meerkat.connectors.testing.SelfSigned;
import io.meerkat.connectors.testing.SilentAddress;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class NetworkTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @Test
    void theAddressThatAcceptsIsChosenOverOneThatIsSilentOrRefuses() throws IOException {
        Network network;
        int port;
        try (var server = new ServerSocket(0, 50, LOOPBACK)) {
            port = server.getLocalPort();
            try (var silent = new SilentAddress(port)) {
                network = new Network(name -> null, silent.beforeLoopback());
                assertThat(network.addressOf("barn_1", port)).hasToString("barn_1/127.0.0.1");
            }
            assertThat(network.addressOf("barn_1", port)).hasToString("barn_1/127.0.0.1");
        }
        assertThatIOException()
                .isThrownBy(() -> network.addressOf("barn_1", port))
                .withCauseInstanceOf(ConnectException.class);
    }

    @Test
    void aNameWithAnUnderscoreNeedsATrustedCertificateThatCoversIt(@TempDir Path folder) throws Exception {
        SelfSigned identity = SelfSigned.of("dns:*.farm.test", folder);
        var pem = new ByteArrayInputStream(identity.certificate().getBytes(UTF_8));
        SSLContext trusting =
                Network.tls(List.of(CertificateFactory.getInstance("X.509").generateCertificate(pem)));

        shakeHands(identity, trusting, "Barn_1.farm.test");
        for (String other : List.of("barn_1.other.test", "a.barn_1.farm.test", "barn_1", "barn.other.test")) {
            assertThatThrownBy(() -> shakeHands(identity, trusting, other)).isInstanceOf(SSLHandshakeException.class);
        }
        assertThatThrownBy(() -> shakeHands(identity, Network.tls(List.of()), "barn_1.farm.test"))
                .isInstanceOf(SSLHandshakeException.class);
    }

    private static void shakeHands(SelfSigned identity, SSLContext client, String host) throws IOException {
        try (var behind = new ServerSocket(0, 50, LOOPBACK);
                var relay = new Relay(
                        "127.0.0.1", behind.getLocalPort(), identity.server().getServerSocketFactory());
                var socket = (SSLSocket) client.getSocketFactory()
                        .createSocket(new Socket(LOOPBACK, relay.port()), host, relay.port(), true)) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
            socket.startHandshake();
        }
    }
}
