package io.meerkat.connectors.http;

import static io.meerkat.connectors.testing.Composites.composite;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import io.meerkat.connectors.core.Backoff;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.connectors.core.CallResult.Verdict;
import io.meerkat.connectors.testing.Target;
import io.meerkat.model.value.Json;
import java.io.IOException;
import java.net.UnknownHostException;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpCallerTest extends CallerFixture {
    @Test
    void postsTheCompositeEventByDefault() {
        assertThat(call(target.url("/hook"), Map.of())).isEqualTo(CallResult.answered(200));

        assertThat(target.received("/")).singleElement().satisfies(request -> {
            assertThat(request.method()).isEqualTo("POST");
            assertThat(request.header("Content-Type")).isEqualTo("application/json");
            assertThat(request.header("Idempotency-Key")).isEqualTo("key-1");
            assertThat(request.header("Upgrade")).isNull();
            assertThat(request.body()).isEqualTo(Json.write(event.toDocument()));
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            120                           | 120000
            99999999999999999999999       | 86400000
            Fri, 01 Jan 2100 00:00:00 GMT | 86400000
            Thursday, 01-Jan-99 00:00:00 GMT | 86400000
            Fri Jan  1 00:00:00 2100      | 86400000
            Thu, 01 Jan 2015 00:00:00 GMT | 0
            -5                            | 0
            soon                          | 0
            """)
    void retryAfterIsReadInSecondsOrAsADate(String header, long millis) {
        target.replies("/busy", exchange -> {
            exchange.getResponseHeaders().add("Retry-After", header);
            exchange.sendResponseHeaders(429, -1);
            exchange.close();
        });

        assertThat(call(target.url("/busy"), Map.of()))
                .isEqualTo(CallResult.answered(429).retryAfter(millis));
    }

    @Test
    void aDevicesTextStaysText() {
        String key = "../é \"{secret.PAGER}\"\r\nX: 1";
        event = composite("c1", "dry", key);

        call(
                target.url("/shelves/{shelf}?k={key}"),
                Map.of("method", "put", "headers", Map.of("X-Shelf", "{shelf}"), "body", Map.of("text", "{message}")));

        assertThat(target.received("/")).singleElement().satisfies(request -> {
            String rest = "%2F%C3%A9%20%22%7Bsecret.PAGER%7D%22%0D%0AX%3A%201";
            assertThat(request.target()).isEqualTo("/shelves/%2E%2E" + rest.replace(".", "%2E") + "?k=.." + rest);
            assertThat(request.header("X-Shelf")).isEqualTo("../%C3%A9 \"{secret.PAGER}\"%0D%0AX: 1");
            assertThat(request.field("text")).isEqualTo(key + " is dry");
        });
    }

    @Test
    void aSecretIsSentButNeverReported() {
        target.answers("/hooks/T0/s3cr3t", 401);
        var headers = Map.of("headers", Map.of("Authorization", "Bearer {secret.PAGER}"));

        CallResult refused = call(target.url("/hooks/{secret.PAGER}"), headers);
        CallResult down = call("http://127.0.0.1:" + Target.unusedPort() + "/{secret.PAGER}", headers);

        assertThat(target.received("/").get(0).header("Authorization")).isEqualTo("Bearer T0/s3cr3t");
        assertThat(refused.status()).isEqualTo(401);
        assertThat(down.verdict()).isEqualTo(Verdict.UNREACHABLE);
        assertThat(refused + " " + down).doesNotContain("s3cr3t");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /{shlef}          | {shlef} in the url has no value
            /{secret.HOME}    | set the environment variable MEERKAT_SECRET_HOME
            /a/{empty}/b      | {empty} in the url is empty
            /?q={long}        | pass 16384 characters
            """)
    void makesNoCallRatherThanAWrongOne(String path, String reason) {
        event = composite("c1", "dry", "7", 0, Map.of("empty", "", "long", "x".repeat(20_000)));

        CallResult result = call(target.url(path), Map.of());

        assertThat(result.verdict()).isEqualTo(Verdict.INVALID);
        assertThat(result.reason()).contains(reason);
        assertThat(target.received("/")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"204,SUCCEEDED", "400,REJECTED", "408,UNAVAILABLE", "429,UNAVAILABLE", "503,UNAVAILABLE"})
    void judgesByTheStatus(int status, Verdict verdict) {
        target.answers("/hook", status);

        assertThat(call(target.url("/hook"), Map.of()).verdict()).isEqualTo(verdict);
    }

    @Test
    void followsNoRedirect() {
        target.replies("/old", exchange -> {
            exchange.getResponseHeaders().add("Location", target.url("/new"));
            exchange.sendResponseHeaders(307, -1);
        });

        assertThat(call(target.url("/old"), Map.of()).reason()).contains("307", "redirects are not followed");
        assertThat(target.received("/new")).isEmpty();
    }

    @Test
    void givesUpOnATargetThatDoesNotAnswer() {
        call(target.url("/warm"), Map.of());
        target.holds("/slow");

        CallResult result = call(target.url("/slow"), Map.of("timeout", "2s"));

        assertThat(result.verdict()).isEqualTo(Verdict.UNANSWERED);
        assertThat(result.reason()).contains("did not answer within 2s");
    }

    @Test
    void doesNotWaitForTheEndOfALongResponse() {
        target.replies("/long", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(new byte[1 << 20]);
            new CountDownLatch(1).await();
        });

        assertThat(call(target.url("/long"), Map.of("timeout", "10m")).verdict())
                .isEqualTo(Verdict.SUCCEEDED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET", "POST"})
    void neverRepeatsARequestByItself(String method) {
        assertThat(call(target.url("/warm"), Map.of("method", method)).verdict())
                .isEqualTo(Verdict.SUCCEEDED);
        target.replies("/toggle", exchange -> exchange.close());

        assertThat(call(target.url("/toggle"), Map.of("method", method)).verdict())
                .isEqualTo(Verdict.UNANSWERED);
        assertThat(target.received("/toggle")).hasSize(1);
    }

    @Test
    void keepsNoCookieAndAsksForNothingThatWasNotWritten() {
        target.replies("/hook", exchange -> {
            exchange.getResponseHeaders().add("Set-Cookie", "session=1");
            exchange.sendResponseHeaders(200, -1);
        });

        succeed(target.url("/hook"));
        call(target.url("/hook"), Map.of("method", "GET"));

        assertThat(target.received("/hook").get(1).headers().keySet())
                .containsExactlyInAnyOrder("Host", "Connection", "User-agent", "Idempotency-key");
    }

    @ParameterizedTest
    @CsvSource({"'', /", "?on=1, /?on=1", "//a/../b/./%2f?x=%20+&, //a/../b/./%2f?x=%20+&"})
    void sendsThePathAsItWasWritten(String written, String sent) throws IOException {
        var head = new CompletableFuture<String>();
        try (var server = new SocketServer(socket -> head.complete(SocketServer.read(socket)))) {
            call("http://127.0.0.1:" + server.port() + written, Map.of("body", ""));
        }

        assertThat(head.join()).startsWith("POST " + sent + " HTTP/1.1").contains("Content-Length: 0");
    }

    @ParameterizedTest
    @ValueSource(ints = {307, 413})
    void anAnswerCountsThatComesBeforeTheBodyIsRead(int status) throws IOException {
        event = composite("c1", "dry", "7", 0, Map.of("long", "x".repeat(15 << 20)));
        try (var server = new SocketServer(socket -> {
            socket.getInputStream().skipNBytes(1);
            SocketServer.write(socket, "HTTP/1.1 " + status + " No\r\nContent-Length: 0\r\n\r\n");
            new CountDownLatch(1).await();
        })) {
            assertThat(call(server.url(), Map.of("body", "{long}", "timeout", "10m")))
                    .isEqualTo(CallResult.answered(status));
        }
    }

    @Test
    void anUnknownHostSurelyGotNothing() {
        resolver = host -> {
            throw new UnknownHostException(host);
        };

        CallResult result = call(target.url("/hook"), Map.of());

        assertThat(result.verdict()).isEqualTo(Verdict.UNREACHABLE);
        assertThat(result.reason()).contains("the host is not known");
    }

    @Test
    void backoffDoublesUpToItsLimit() {
        var backoff = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(30));

        assertThat(backoff.millisAfter(1)).isEqualTo(1_000);
        assertThat(backoff.millisAfter(4)).isEqualTo(8_000);
        assertThat(backoff.millisAfter(Integer.MAX_VALUE)).isEqualTo(30_000);
    }

    @Test
    void signsTheIdTheTimeAndTheBody() {
        long before = Instant.now().getEpochSecond();

        call(target.url("/signed"), Map.of("hmac", "{secret.PAGER}"));

        Target.Received request = target.received("/signed").get(0);
        long timestamp = Long.parseLong(request.header("webhook-timestamp"));
        assertThat(timestamp).isBetween(before, Instant.now().getEpochSecond());
        assertThat(request.header("webhook-id")).isEqualTo("key-1");
        assertThat(Signature.headers(
                        "T0/s3cr3t",
                        "key-1",
                        Instant.ofEpochSecond(timestamp),
                        request.body().getBytes(UTF_8)))
                .containsEntry("Webhook-Signature", request.header("webhook-signature"));
    }

    /** The signature is that of {@code printf %s key-1.1767607200.ON | openssl dgst -sha256 -hmac barn -binary}. */
    @ParameterizedTest
    @ValueSource(strings = {"barn", "whsec_YmFybg=="})
    void aSignatureIsThatOfStandardWebhooks(String secret) {
        assertThat(Signature.headers(secret, "key-1", Instant.ofEpochSecond(1767607200), "ON".getBytes(UTF_8)))
                .containsEntry("Webhook-Signature", "v1,pnE0sTQevLR3BHn3LDCpTbl6S/CsUgVDoZwkCRNN+IA=");
    }

    @Test
    void theVerifierOfStandardWebhooksTakesTheSecretsBase64() throws Exception {
        expect(call(target.url("/signed"), Map.of("hmac", "{secret.PAGER}")), Verdict.SUCCEEDED, "");
        Target.Received request = target.received("/signed").get(0);
        var headers = HttpHeaders.of(request.headers(), (name, value) -> true);
        var verifier = new Webhook("whsec_" + Base64.getEncoder().encodeToString("T0/s3cr3t".getBytes(UTF_8)));

        verifier.verify(request.body(), headers);
        assertThatThrownBy(() -> verifier.verify(request.body() + " ", headers))
                .isInstanceOf(WebhookVerificationException.class);
    }

    @Test
    void theVerifierOfStandardWebhooksTakesAPrefixedSecretAsItIs() {
        String secret =
                "whsec_" + Base64.getEncoder().encodeToString("the barn's key, at least 24 bytes".getBytes(UTF_8));
        Map<String, List<String>> headers = new HashMap<>();
        Signature.headers(secret, "key-1", Instant.now(), "é".getBytes(UTF_8))
                .forEach((name, value) -> headers.put(name, List.of(value)));

        assertThatNoException()
                .isThrownBy(() -> new Webhook(secret).verify("é", HttpHeaders.of(headers, (name, value) -> true)));
    }
}
