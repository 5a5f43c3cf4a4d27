package io.meerkat.connectors.http;

import static io.meerkat.connectors.http.SocketServer.OK;
import static io.meerkat.connectors.http.SocketServer.read;
import static io.meerkat.connectors.http.SocketServer.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.testing.SelfSigned;
import io.meerkat.connectors.testing.SilentAddress;
import io.meerkat.connectors.testing.Target;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The proxy answers in the server's place and connects nowhere, and no name but its own can be looked up. */
class ProxiesAndTlsTest extends CallerFixture {
    private static SelfSigned identity;
    private static SSLContext usualTrust;

    private final Properties usualSettings = (Properties) System.getProperties().clone();
    private final List<String> asked = new CopyOnWriteArrayList<>();
    private SocketServer proxy;

    @BeforeAll
    static void trustThePager(@TempDir Path folder) throws IOException, GeneralSecurityException {
        identity = SelfSigned.of("dns:pager.test,dns:*.farm.test", folder);
        usualTrust = SSLContext.getDefault();
        var pem = new ByteArrayInputStream(identity.certificate().getBytes(UTF_8));
        SSLContext.setDefault(
                Network.tls(List.of(CertificateFactory.getInstance("X.509").generateCertificate(pem))));
    }

    @AfterAll
    static void trustAsUsual() {
        SSLContext.setDefault(usualTrust);
    }

    @BeforeEach
    void setTheProxy() throws IOException {
        proxy = new SocketServer(socket -> {
            String line = note(socket);
            if (line.startsWith("CONNECT forbidden.test")) {
                write(socket, "HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n");
            } else if (line.startsWith("CONNECT")) {
                write(socket, "HTTP/1.1 200 Connection established\r\n\r\n");
                answerInTls(socket);
            } else {
                write(socket, OK);
            }
        });
        for (String scheme : List.of("http", "https")) {
            System.setProperty(scheme + ".proxyHost", "proxy.test");
            System.setProperty(scheme + ".proxyPort", String.valueOf(proxy.port()));
        }
        System.clearProperty("http.nonProxyHosts");
        resolver = host -> {
            if (!host.equals("proxy.test")) {
                throw new UnknownHostException(host);
            }
            return new InetAddress[] {InetAddress.getLoopbackAddress()};
        };
    }

    @AfterEach
    void unsetTheProxy() throws IOException {
        System.setProperties(usualSettings);
        proxy.close();
    }

    @Test
    void theProxyLooksUpANameThatIsNotKnownHere() {
        succeed("http://pager.test/page?to=7");
        succeed("https://pager.test/page?to=8");
        assertThat(poll("http://192.0.2.1/feed", Map.of())).isInstanceOf(Fetcher.Document.class);

        assertThat(asked)
                .containsExactly(
                        "POST http://pager.test/page?to=7 HTTP/1.1",
                        "CONNECT pager.test:443 HTTP/1.1",
                        "POST /page?to=8 HTTP/1.1",
                        "GET http://192.0.2.1/feed HTTP/1.1");
    }

    @Test
    void anExemptHostIsCalledDirectlyAndMustHaveItsOwnCertificate() throws IOException {
        System.setProperty("http.nonProxyHosts", "*.test");
        resolver = host -> new InetAddress[] {InetAddress.getLoopbackAddress()};
        try (var server = new SocketServer(this::answerInTls)) {
            succeed("https://pager.test:" + server.port() + "/page");
            expect(call("https://other.test:" + server.port(), Map.of()), Verdict.UNREACHABLE, "TLS handshake failed");
        }

        assertThat(asked).containsExactly("POST /page HTTP/1.1");
    }

    @Test
    void aHostWithAnUnderscoreIsReachedThroughTheProxyOrPastADeadAddress() throws IOException {
        succeed("https://hub_1.farm.test/proxied");
        System.setProperty("http.nonProxyHosts", "*.test");
        try (var server = new SocketServer(this::answerInTls);
                var silent = new SilentAddress(server.port())) {
            resolver = silent.beforeLoopback();
            String url = "https://hub_1.farm.test:" + server.port();

            succeed(url + "/page");
            assertThat(poll(url + "/feed", Map.of("username", "barn"))).isInstanceOf(Fetcher.Document.class);
            expect(call(url.replace("farm", "other"), Map.of()), Verdict.UNREACHABLE, "TLS handshake failed");
        }
        assertThat(asked)
                .containsExactly(
                        "CONNECT hub_1.farm.test:443 HTTP/1.1",
                        "POST /proxied HTTP/1.1",
                        "POST /page HTTP/1.1",
                        "GET /feed HTTP/1.1");
    }

    @Test
    void aCallWithNoTunnelSurelyGotNowhere() {
        expect(call("https://forbidden.test/", Map.of()), Verdict.UNREACHABLE, "the proxy answered 403");
        expect(call("https://other.test/", Map.of()), Verdict.UNREACHABLE, "TLS handshake failed");

        System.setProperty("https.proxyPort", String.valueOf(Target.unusedPort()));
        expect(call("https://pager.test/", Map.of()), Verdict.UNREACHABLE, "the proxy cannot be reached");

        assertThat(asked).allMatch(line -> line.startsWith("CONNECT"));
    }

    /** Registration refuses the plain spellings. */
    @ParameterizedTest
    @ValueSource(strings = {"[::ffff:169.254.7.7]", "[::ffff:a9fe:707]", "2851997447", "0xa9fe0707", "0251.254.7.7"})
    void theProxyIsNotGivenALinkLocalAddress(String host) {
        expect(call("http://" + host + "/", Map.of()), Verdict.INVALID, "link-local");

        assertThat(proxy.accepted).isEmpty();
    }

    private String note(Socket socket) throws IOException {
        String line = read(socket).lines().findFirst().orElseThrow();
        asked.add(line);
        return line;
    }

    private void answerInTls(Socket socket) throws IOException {
        try (Socket tls = identity.server().getSocketFactory().createSocket(socket, null, true)) {
            note(tls);
            write(tls, OK);
        }
    }
}
