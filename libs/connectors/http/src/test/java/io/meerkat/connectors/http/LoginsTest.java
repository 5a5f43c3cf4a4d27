package io.meerkat.connectors.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import io.meerkat.connectors.core.CallResult.Verdict;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.authenticator.DigestAuthenticator;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.LoginConfig;
import org.apache.tomcat.util.descriptor.web.SecurityCollection;
import org.apache.tomcat.util.descriptor.web.SecurityConstraint;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tomcat judges the proofs of Digest. */
class LoginsTest extends CallerFixture {
    private static final Map<String, String> ADMIN = Map.of("username", "admin", "password", "{secret.PAGER}");
    private static final String BASIC =
            "Basic " + Base64.getEncoder().encodeToString("admin:T0/s3cr3t".getBytes(UTF_8));
    private static final String SHELLY =
            "Digest qop=\"auth\", realm=\"shellyplus1-a8\", nonce=\"60dc59c6\", algorithm=SHA-256";

    private final Tomcat tomcat = new Tomcat();
    private final List<String> served = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void stopTomcat() throws LifecycleException {
        if (tomcat.getServer().getState().isAvailable()) {
            tomcat.stop();
            tomcat.destroy();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"SHA-256", "MD5"})
    void callsAndPollsLogInByDigest(String algorithm) throws LifecycleException {
        String url = digestServer(algorithm) + "/rpc/Switch.Set?id=0&on={shelf}";

        expect(
                call(url, Map.of("username", "admin", "password", "{secret.PAGER}", "body", "ON")),
                Verdict.SUCCEEDED,
                "");
        assertThat(served).containsExactly("POST ON");

        var results = Stream.generate(() -> start(url, ADMIN)).limit(40).toList();
        results.forEach(result -> expect(result.join(), Verdict.SUCCEEDED, ""));
        assertThat(served).hasSize(41);

        assertThat(poll(url.replace("{shelf}", "x"), ADMIN)).isInstanceOf(Fetcher.Document.class);
        expect(call(url, Map.of("username", "admin")), Verdict.REJECTED, "answered 401");
        assertThat(served).hasSize(42);
    }

    @Test
    void aNonceServesLaterCallsUntilTheServerWantsAnother() {
        var accepted = new CopyOnWriteArrayList<>(List.of("60dc59c6"));
        target.replies("/", exchange -> {
            String proof = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
            if (proof.contains(accepted.get(0))) {
                exchange.sendResponseHeaders(200, -1);
            } else {
                challenge(exchange, SHELLY.replace("60dc59c6", accepted.get(0)));
            }
        });

        expect(call(target.url("/"), ADMIN), Verdict.SUCCEEDED, "");
        expect(call(target.url("/"), ADMIN), Verdict.SUCCEEDED, "");
        accepted.set(0, "another");
        expect(call(target.url("/"), ADMIN), Verdict.SUCCEEDED, "");

        assertThat(proofs())
                .map(proof -> proof.replaceFirst(".* nonce=\"(\\w+)\".* nc=0*(\\d+).*", "$1 $2"))
                .containsExactly("none", "60dc59c6 1", "60dc59c6 2", "60dc59c6 3", "another 1");
    }

    @Test
    void digestIsPreferredAndARefusedLoginIsNotTriedAgain() {
        target.replies(
                "/", exchange -> challenge(exchange, "Basic realm=\"r\"", SHELLY.replace("SHA-256", "NEW"), SHELLY));

        expect(call(target.url("/"), ADMIN), Verdict.REJECTED, "answered 401");

        assertThat(proofs()).hasSize(2).last().asString().startsWith("Digest ").contains("algorithm=SHA-256");
    }

    @Test
    void basicIsSentWhenAskedForOrWhenNamedButNeverInPlaceOfDigest() {
        target.replies("/", exchange -> {
            if (BASIC.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
                exchange.sendResponseHeaders(200, -1);
            } else {
                challenge(exchange, "Basic realm=\"r\"");
            }
        });

        expect(call(target.url("/"), ADMIN), Verdict.SUCCEEDED, "");
        expect(call(target.url("/"), by("basic")), Verdict.SUCCEEDED, "");
        expect(call(target.url("/"), by("digest")), Verdict.REJECTED, "answered 401");

        assertThat(proofs()).containsExactly("none", BASIC, BASIC, "none");
    }

    @Test
    void aLoginArrivesAtADeviceThatClosesAfterItsChallenge() throws IOException {
        try (var server = new SocketServer(socket -> {
            boolean proved = SocketServer.read(socket).contains("Authorization: Digest");
            SocketServer.write(
                    socket,
                    proved
                            ? SocketServer.OK
                            : "HTTP/1.1 401 No\r\nContent-Length: 0\r\nWWW-Authenticate: " + SHELLY + "\r\n\r\n");
            socket.getInputStream().skipNBytes(1);
        })) {
            expect(call(server.url(), ADMIN), Verdict.SUCCEEDED, "");
        }
    }

    @Test
    void aLoginThatCannotBeSentMakesNoCall() {
        expect(
                call(target.url("/"), Map.of("username", "u", "password", "{secret.NONE}")),
                Verdict.INVALID,
                "MEERKAT_SECRET_NONE");
        expect(
                call(target.url("/"), Map.of("username", "a:b", "mechanism", "basic")),
                Verdict.INVALID,
                "cannot be sent by Basic");

        assertThat(proofs()).isEmpty();
    }

    private static Map<String, String> by(String mechanism) {
        return Map.of("username", "admin", "password", "{secret.PAGER}", "mechanism", mechanism);
    }

    private List<String> proofs() {
        return target.received("/").stream()
                .map(request -> request.header("Authorization"))
                .map(proof -> proof == null ? "none" : proof)
                .toList();
    }

    private static void challenge(HttpExchange exchange, String... challenges) throws IOException {
        exchange.getResponseHeaders().put("WWW-Authenticate", new ArrayList<>(List.of(challenges)));
        exchange.sendResponseHeaders(401, -1);
    }

    private String digestServer(String algorithm) throws LifecycleException {
        tomcat.setBaseDir(folder.toString());
        tomcat.setSilent(true);
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.addUser("admin", "T0/s3cr3t");
        tomcat.addRole("admin", "user");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "relay", new HttpServlet() {
            @Override
            protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
                served.add(request.getMethod() + " "
                        + new String(request.getInputStream().readAllBytes(), UTF_8));
            }
        });
        context.addServletMappingDecoded("/", "relay");
        var everything = new SecurityCollection();
        everything.addPattern("/*");
        var constraint = new SecurityConstraint();
        constraint.addCollection(everything);
        constraint.addAuthRole("user");
        context.addConstraint(constraint);
        context.addSecurityRole("user");
        context.setLoginConfig(new LoginConfig("DIGEST", "relay", null, null));
        var digest = new DigestAuthenticator();
        digest.setAlgorithms(algorithm);
        context.getPipeline().addValve(digest);
        tomcat.start();
        return "http://127.0.0.1:" + tomcat.getConnector().getLocalPort();
    }
}
