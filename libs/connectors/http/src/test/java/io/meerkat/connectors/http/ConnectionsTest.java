package io.meerkat.connectors.http;

import static io.meerkat.connectors.http.SocketServer.OK;
import static io.meerkat.connectors.http.SocketServer.read;
import static io.meerkat.connectors.http.SocketServer.write;
import static io.meerkat.connectors.testing.Composites.composite;
import static io.meerkat.host.testing.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.core.Network;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionsTest extends CallerFixture {
    private final Set<Thread> before = Thread.getAllStackTraces().keySet();
    private final AtomicInteger requests = new AtomicInteger();

    /** Each closes only when the client has, or has sent more: the worst moment for a client that uses it again. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n",
                "HTTP/1.0 204 No Content\r\n\r\n",
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\nok",
                "HTTP/1.1 200 OK\r\nConnection: keep-alive\r\nContent-Length: 2\r\n\r\nok",
                OK
            })
    void everyCallArrivesOnceAtAServerThatClosesAfterEachAnswer(String answer) throws IOException {
        try (var server = new SocketServer(socket -> {
            answerOne(socket, answer);
            socket.setSoTimeout(100);
            socket.getInputStream().skipNBytes(1);
        })) {
            for (int i = 0; i < 100; i++) {
                succeed(server.url());
            }
        }
        assertThat(requests).hasValue(100);
    }

    @Test
    void anAnswerMayEndWithItsConnection() throws IOException {
        try (var server = new SocketServer(socket -> answerOne(socket, "HTTP/1.0 200 OK\r\n\r\n21.5"))) {
            succeed(server.url());

            assertThat(poll(server.url(), Map.of()))
                    .isInstanceOfSatisfying(
                            Fetcher.Document.class,
                            document -> assertThat(document.body()).asString().isEqualTo("21.5"));
        }
    }

    @Test
    void aBusyServerThatKeepsItsConnectionsGetsItsCallsOnThoseUntilTheyAreIdle() throws IOException {
        try (var server = new SocketServer(this::answerAll)) {
            callUntilAConnectionIsUsedAgain(server);

            await().atMost(PATIENCE).until(() -> server.accepted.stream().allMatch(Socket::isClosed));
            succeed(server.url());
        }
    }

    @Test
    void aCallArrivesAfterTheServerHasClosedAnIdleConnection() throws IOException {
        try (var server = new SocketServer(socket -> {
            answerOne(socket, OK);
            answerOne(socket, OK);
            socket.shutdownOutput();
            socket.getInputStream().readAllBytes();
        })) {
            callUntilAConnectionIsUsedAgain(server);
            await().atMost(PATIENCE).until(() -> server.accepted.stream().allMatch(Socket::isClosed));

            succeed(server.url());
        }
    }

    @Test
    void aRequestThatWasTakenIsNotRepeatedThoughConnectionsAreUsedAgain() throws IOException {
        var dropping = new AtomicBoolean();
        var dropped = new AtomicInteger();
        try (var server = new SocketServer(socket -> {
            for (read(socket); !dropping.get(); read(socket)) {
                requests.incrementAndGet();
                write(socket, OK);
            }
            dropped.incrementAndGet();
        })) {
            callUntilAConnectionIsUsedAgain(server);
            dropping.set(true);

            expect(call(server.url(), Map.of("method", "GET")), Verdict.UNANSWERED, "with no HTTP answer");
            assertThat(dropped).hasValue(1);
        }
    }

    @Test
    void aCallThatTimesOutIsReset() throws IOException {
        succeed(target.url("/warm"));
        try (ServerSocket listener = SocketServer.listen()) {
            var result = start(SocketServer.url(listener), Map.of("timeout", "2s"));
            try (Socket socket = listener.accept()) {
                expect(result.join(), Verdict.UNANSWERED, "did not answer within 2s");
                assertIsReset(socket);
            }
        }
    }

    @Test
    void aHandshakeThatTimesOutIsResetToo() throws IOException {
        succeed(target.url("/warm"));
        try (ServerSocket listener = SocketServer.listen()) {
            var result = start(SocketServer.url(listener).replace("http", "https"), Map.of("timeout", "2s"));
            try (Socket socket = listener.accept()) {
                expect(result.join(), Verdict.UNREACHABLE, "within 2s");
                assertIsReset(socket);
            }
        }
    }

    @Test
    void theCallOfAKilledProcessIsReset() throws IOException {
        try (ServerSocket listener = SocketServer.listen()) {
            listener.setSoTimeout((int) PATIENCE.toMillis());
            Process process = new ProcessBuilder(
                            System.getProperty("java.home") + "/bin/java",
                            "-cp",
                            System.getProperty("java.class.path"),
                            OneCall.class.getName(),
                            SocketServer.url(listener))
                    .start();
            try (Socket socket = listener.accept()) {
                read(socket);
                process.destroyForcibly();
                assertIsReset(socket);
            } finally {
                process.destroyForcibly();
            }
        }
    }

    @Test
    void aCallThatWasAnsweredIsClosedInTheUsualWay() throws IOException {
        try (ServerSocket listener = SocketServer.listen()) {
            var result = start(SocketServer.url(listener), Map.of());
            try (Socket socket = listener.accept()) {
                answerOne(socket, OK);

                expect(result.join(), Verdict.SUCCEEDED, "");
                assertThat(socket.getInputStream().read()).isEqualTo(-1);
            }
        }
    }

    @Test
    void hangingCallsHoldNoThreadAndDelayNoOther() throws IOException {
        List<Socket> hanging = new ArrayList<>();
        try (ServerSocket listener = SocketServer.listen()) {
            List<CompletableFuture<CallResult>> results = new ArrayList<>();
            for (int i = 0; i < 1100; i++) {
                results.add(start(SocketServer.url(listener), Map.of("timeout", "10m")));
                hanging.add(listener.accept());
                read(hanging.get(i));
            }

            succeed(target.url("/other"));
            assertThat(clientThreads()).hasSizeLessThan(100);
            assertThat(results).noneMatch(CompletableFuture::isDone);

            for (Socket socket : hanging) {
                write(socket, OK);
            }
            results.forEach(result -> expect(result.join(), Verdict.SUCCEEDED, ""));
        } finally {
            for (Socket socket : hanging) {
                socket.close();
            }
        }
    }

    @Test
    void aSlowLookUpDelaysNoOtherAndACallThatGaveUpOnItIsNeverSent() {
        var found = new CompletableFuture<InetAddress[]>();
        var lookUps = new AtomicInteger();
        resolver = host -> {
            if (!host.equals("slow.test")) {
                return InetAddress.getAllByName(host);
            }
            lookUps.incrementAndGet();
            return found.join();
        };
        String slow = target.url("/slow").replace("127.0.0.1", "slow.test");
        var patient = start(slow + "/patient", Map.of());
        var hasty = Stream.generate(() -> start(slow + "/hasty", Map.of("timeout", "100ms")))
                .limit(50)
                .toList();

        succeed(target.url("/other"));
        hasty.forEach(result -> expect(result.join(), Verdict.UNREACHABLE, "within 100ms"));
        await().atMost(PATIENCE).until(() -> lookUps.get() > 0);
        assertThat(lookUps).hasValue(1);

        found.complete(new InetAddress[] {InetAddress.getLoopbackAddress()});
        expect(patient.join(), Verdict.SUCCEEDED, "");
        succeed(slow + "/later");
        assertThat(target.received("/slow/hasty")).isEmpty();
    }

    @Test
    void aHostsNextAddressIsTriedWhenTheFirstRefuses() {
        resolver = host -> new InetAddress[] {InetAddress.getAllByName("::1")[0], InetAddress.getLoopbackAddress()};

        succeed(target.url("/hook").replace("127.0.0.1", "relay.test"));

        assertThat(target.received("/hook"))
                .singleElement()
                .satisfies(request -> assertThat(request.header("Host")).startsWith("relay.test:"));
    }

    @Test
    void callsGoOnAfterAThreadOfTheClientHasEnded() {
        succeed(target.url("/before"));
        List<Thread> threads = clientThreads();

        threads.stream()
                .filter(thread -> thread.getState() == Thread.State.RUNNABLE)
                .forEach(Thread::interrupt);

        await().atMost(PATIENCE).until(() -> threads.stream().anyMatch(thread -> !thread.isAlive()));
        succeed(target.url("/after"));
    }

    /** Makes one call, and waits for it. */
    static final class OneCall {
        private OneCall() {}

        public static void main(String[] arguments) {
            new HttpCaller(Network.SYSTEM)
                    .call(define(arguments[0], Map.of()), composite("c1", "dry", "7"), "key-1")
                    .join();
        }
    }

    private void callUntilAConnectionIsUsedAgain(SocketServer server) {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).until(() -> {
            succeed(server.url());
            return requests.get() > server.accepted.size();
        });
    }

    private void answerOne(Socket socket, String answer) throws IOException {
        read(socket);
        requests.incrementAndGet();
        write(socket, answer);
    }

    private void answerAll(Socket socket) throws IOException {
        while (true) {
            answerOne(socket, OK);
        }
    }

    private List<Thread> clientThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread) && thread.getName().equals("outbound-http"))
                .toList();
    }

    private static void assertIsReset(Socket socket) {
        assertThatThrownBy(() -> socket.getInputStream().readAllBytes())
                .isInstanceOf(SocketException.class)
                .hasMessageContaining("reset");
    }
}
