package io.meerkat.receiver.subscriptions;

import static io.meerkat.receiver.subscriptions.Rig.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import io.meerkat.connectors.core.Network;
import io.meerkat.connectors.testing.Target;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PollFeedTest {
    private static final String PATH = "/feed";

    private final int port = Target.unusedPort();
    private Target server = new Target(port);
    private Rig rig;

    @BeforeEach
    void prepare(@TempDir Path folder) {
        rig = new Rig(folder);
    }

    @AfterEach
    void stop() {
        rig.close();
        server.close();
    }

    private static void send(HttpExchange exchange, String body) throws IOException {
        byte[] bytes = body.getBytes(UTF_8);
        exchange.sendResponseHeaders(200, bytes.length);
        exchange.getResponseBody().write(bytes);
    }

    private void define(String input, String poll) {
        rig.define("%s from: {poll: {url: '%s', every: 100ms, %s}}".formatted(input, server.url(PATH), poll));
    }

    /** Returns once the document has been fetched twice, and so has been dealt with once. */
    private void serve(String body) {
        server.replies(PATH, exchange -> send(exchange, body));
        awaitRequests(2);
    }

    private void awaitRequests(int more) {
        int before = server.received(PATH).size();
        until(() -> server.received(PATH).size() >= before + more);
    }

    @Test
    void aDocumentThatListsItsNewestRecordFirstIsTakenInTimeOrder() {
        define("time: '{at}',", "");
        rig.takeUp();
        serve("at,n\n2024-01-01T12:00:00Z,3\n2024-01-01T11:00:00Z,2\n2024-01-01T10:00:00Z,1\n");

        assertThat(rig.upTo(3)).containsExactly(1, 2, 3);
    }

    @Test
    void aDocumentThatStaysUnreadableListsTheInputUntilOneGivesAReading() {
        define("time: '{at}',", "");
        rig.takeUp();
        String good = "at,n\n2024-01-01T10:00:00Z,1\n";
        serve(good);

        serve("{oops");
        until(() -> rig.rejecting.containsKey("in"));
        assertThat(rig.rejections.list())
                .singleElement()
                .satisfies(rejection -> assertThat(rig.rejecting).containsEntry("in", rejection.reason()));

        // Its one record has been stored before, and still shows that the input works.
        serve(good);
        until(() -> rig.rejecting.isEmpty());
    }

    @Test
    void aSubscriptionThatMovesAwayIsNoLongerListedHere() {
        define("", "");
        rig.takeUp();
        serve("{oops");
        until(() -> rig.rejecting.containsKey("in"));

        rig.leave();

        assertThat(rig.rejecting).isEmpty();
    }

    @Test
    void aDocumentCountsOnceUntilItChangesAcrossRestartsAndAnUnreadableOneIsSetAsideOnce() {
        define("", "");
        rig.takeUp();
        serve("{\"n\": 1}");
        rig.leave();
        rig.takeUp();
        serve("{\"n\": 1}");
        serve("{oops");
        serve("{\"n\": 2}");
        serve("{\"n\": 1}");
        serve("[]");
        serve("{\"n\": 1}");
        serve("{\"n\": 3}");

        assertThat(rig.upTo(3)).containsExactly(1, 2, 1, 1, 3);
        assertThat(rig.rejections.list()).singleElement().satisfies(rejection -> {
            assertThat(rejection.origin()).isEqualTo("127.0.0.1:" + port);
            assertThat(rejection.reason()).contains("line 1");
        });
    }

    @Test
    void ofAFeedThatListsItsNewestRecordsEachCountsOnceUntilItIsReadInAnotherWay() {
        define("time: '{at}',", "");
        rig.takeUp();
        serve("at,n\n2024-01-01T10:00:00Z,1\n2024-01-01T11:00:00Z,2\n");
        serve("at,n\n2024-01-01T11:00:00Z,2\n2024-01-01T12:00:00Z,3\n");
        assertThat(rig.upTo(3)).containsExactly(1, 2, 3);

        define("time: '{at}', source: renamed,", "");
        rig.takeUp();

        until(() -> rig.decided.size() == 5);
        assertThat(rig.upTo(3)).containsExactly(1, 2, 3, 2, 3);
    }

    @Test
    void itSendsItsSecretsAndAsksOnlyForWhatIsNew() {
        rig.environment.put("MEERKAT_SECRET_KEY", "k&1");
        rig.define("from: {poll: {url: '%s?key={secret.KEY}', every: 100ms, headers: {X-Key: '{secret.KEY}'}}}"
                .formatted(server.url(PATH)));
        String date = "Mon, 01 Jan 2024 10:00:00 GMT";
        server.replies(PATH, exchange -> {
            if (exchange.getRequestHeaders().containsKey("If-Modified-Since")) {
                exchange.sendResponseHeaders(304, -1);
            } else if (exchange.getRequestHeaders().containsKey("If-None-Match")) {
                exchange.getResponseHeaders().add("Last-Modified", date);
                send(exchange, "{\"n\": 2}");
            } else {
                exchange.getResponseHeaders().add("ETag", "W/\"one\"");
                send(exchange, "{\"n\": 1}");
            }
        });

        rig.takeUp();
        until(() -> server.received(PATH).size() >= 4);

        List<Target.Received> requests = server.received(PATH);
        assertThat(requests.get(0).target()).isEqualTo(PATH + "?key=k%261");
        assertThat(requests.get(0).header("X-Key")).isEqualTo("k&1");
        assertThat(requests.get(1).header("If-None-Match")).isEqualTo("W/\"one\"");
        assertThat(requests.get(3).header("If-Modified-Since")).isEqualTo(date);
        assertThat(rig.upTo(2)).containsExactly(1, 2);
        assertThat(rig.status().lastError()).isNull();
    }

    @Test
    void itStaysAwayForAsLongAsItIsAsked() {
        List<Long> times = new CopyOnWriteArrayList<>();
        server.replies(PATH, exchange -> {
            times.add(System.nanoTime() / 1_000_000);
            exchange.getResponseHeaders().add("Retry-After", "1");
            exchange.sendResponseHeaders(429, -1);
        });
        define("", "");

        rig.takeUp();
        until(() -> times.size() >= 2);

        assertThat(times.get(1) - times.get(0)).isGreaterThan(990);
        assertThat(rig.awaitProblem()).isEqualTo("the server 127.0.0.1:%d answered 429", port);
    }

    @Test
    void eachFailureIsNamedAndNoneEndsThePolling() {
        server.replies(PATH, exchange -> {
            exchange.getResponseHeaders().add("Location", "/elsewhere");
            exchange.sendResponseHeaders(302, -1);
        });
        define("", "");
        rig.takeUp();
        awaitProblem("answered 302, and redirects are not followed");
        assertThat(server.received("/elsewhere")).isEmpty();

        server.replies(PATH, exchange -> send(exchange, " ".repeat(Rig.LARGEST_DOCUMENT) + "{\"n\": 8}"));
        awaitProblem("sent a document of over 10000 bytes (meerkat.limits.request-size)");

        server.replies(PATH, exchange -> {
            exchange.sendResponseHeaders(200, 100);
            exchange.getResponseBody().write("{\"n\": 9}".getBytes(UTF_8));
            exchange.getResponseBody().flush();
            throw new IOException("the server hangs up");
        });
        awaitProblem("did not send the whole document");

        server.close();
        awaitProblem("cannot be reached");
        server = new Target(port);
        serve("{\"n\": 1}");

        assertThat(rig.upTo(1)).containsExactly(1);
        rig.awaitConnected();
    }

    @Test
    void aBodyThatNeverEndsRunsOutOfTime() {
        server.replies(PATH, exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write('{');
            exchange.getResponseBody().flush();
            Thread.sleep(5_000);
        });
        define("", "timeout: 200ms");

        rig.takeUp();

        awaitProblem("did not answer within 200ms");
    }

    @Test
    void aNameWithALinkLocalAddressIsRefusedBeforeAnyConnection() {
        rig.resolver = host -> {
            // Only the guard hears of the address, so that without it the request would go to the test's own server.
            Network.permitted(host, InetAddress.getByName("169.254.7.7"));
            return new InetAddress[] {InetAddress.getLoopbackAddress()};
        };
        define("", "");

        rig.takeUp();

        assertThat(rig.awaitProblem()).endsWith("has a link-local address, which Meerkat never calls");
        assertThat(server.received(PATH)).isEmpty();
    }

    private void awaitProblem(String ending) {
        until(() -> String.valueOf(rig.status().problem()).endsWith(ending));
    }

    @Test
    void aSecretThatTheServerEchoesIsNotShown() {
        rig.environment.put("MEERKAT_SECRET_APP", "abc 123");
        rig.define("from: {poll: {url: '%s?appid={secret.APP}', every: 100ms}}".formatted(server.url(PATH)));
        rig.takeUp();
        serve("{wrong: abc 123 in ?appid=abc%20123");

        until(() -> !rig.rejections.list().isEmpty());
        assertThat(rig.rejections.list().toString()).contains("wrong").doesNotContain("abc");
    }

    @Test
    void norIsAKeyThatTheDefinitionHolds() {
        rig.define(
                "from: {poll: {url: '%s?units=metric&appid=abc%%2B12345', every: 100ms, headers: {X-App: 'App abc-67890'}}}"
                        .formatted(server.url(PATH)));
        rig.takeUp();
        serve("{metric is wrong for abc+12345 (abc%2B12345) and abc-67890");

        until(() -> !rig.rejections.list().isEmpty());
        assertThat(rig.rejections.list().toString()).contains("metric is wrong").doesNotContain("abc");
    }
}
