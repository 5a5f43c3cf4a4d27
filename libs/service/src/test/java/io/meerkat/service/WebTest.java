package io.meerkat.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.sample.field.FieldService;
import io.meerkat.service.testing.Response;
import io.meerkat.service.testing.RunningService;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebTest {
    private static final int LIMIT = 16 << 20;
    private static RunningService field;

    @BeforeAll
    static void start(@TempDir Path folder) {
        field = RunningService.start(folder, FieldService.class);
    }

    @AfterAll
    static void stop() {
        field.close();
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        var packed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        return packed.toByteArray();
    }

    private static String raw(String requestLine, String host, String rest) {
        return RawHttp.exchange(field.uri("/"), requestLine, host, rest);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cámara", "pump[0]", "a|b"})
    void aUrlThatWasTypedAsItIsReadGetsAdvice(String key) {
        assertThat(raw("GET /api/v1/rules?key=" + key, "localhost", "\r\n"))
                .startsWith("HTTP/1.1 400")
                .contains("percent-encode");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "application/x-www-form-urlencoded",
                "application/json",
                "text/plain",
                "application/yaml",
                "nonsense"
            })
    void aBodyIsReadWhateverItsContentTypeAndNumbersKeepTheirSpelling(String type) {
        String body = "{\"a\":21,\"b\":21.50,\"c\":12345678901234567890,\"d\":\"x=1&y=%zz+\"}";

        assertThat(field.post("/api/v1/echo?flag=true", body, "Content-Type", type)
                        .expect(200)
                        .text())
                .isEqualTo("{\"echo\":" + body + "}");
    }

    @Test
    void anUnknownQueryParameterIsRefusedWithWhatTheRouteTakes() {
        assertThat(field.post("/api/v1/echo?falg=true", "1").expect(400).json())
                .containsEntry("field", "falg")
                .containsEntry("detail", "falg: unknown query parameter; did you mean 'flag'?");
        assertThat(field.get("/api/v1/count?to=1&page=2").expect(400).detail())
                .isEqualTo("page: unknown query parameter; this route takes to");
        assertThat(field.get("/api/v1/broken?limit=1").expect(400).detail())
                .isEqualTo("limit: unknown query parameter; this route takes none");
    }

    @Test
    void straySeparatorsAreNoParametersAndOnlyTheApiIsChecked() {
        field.post("/api/v1/echo?&&flag=true&", "1").expect(200);
        field.post("/api/v1/echo?", "1").expect(200);
        field.get("/actuator/health/liveness?from=probe").expect(200);
        field.get("/v3/api-docs/definitions.schema.json?v=2").expect(200);
    }

    @Test
    void aDeclaredCharsetIsHonoured() {
        byte[] body = "\u0142\u0105ka".getBytes(Charset.forName("ISO-8859-2"));

        assertThat(field.send("POST", "/api/v1/echo", body, "Content-Type", "text/plain; charset=ISO-8859-2")
                        .json())
                .containsEntry("echo", "\u0142\u0105ka");
    }

    @Test
    void aBodyIsBoundedAsSentAndDecompressed() throws IOException {
        assertThat(field.send("POST", "/api/v1/length", new byte[LIMIT + 1])
                        .expect(413)
                        .detail())
                .contains("16 MiB", "meerkat.limits.request-size");
        assertThat(field.send("POST", "/api/v1/length", gzip(new byte[LIMIT + 1]), "Content-Encoding", "gzip")
                        .expect(413)
                        .detail())
                .contains("decompressed", "16 MiB");
    }

    @Test
    void answeredRequestsGiveTheirMemoryBack() throws IOException {
        byte[] largest = gzip(new byte[LIMIT]);

        for (int i = 0; i < 6; i++) {
            assertThat(field.send("POST", "/api/v1/length", largest, "Content-Encoding", "gzip")
                            .expect(200)
                            .json())
                    .containsEntry("length", (double) LIMIT);
        }
    }

    @Test
    void aBodyThatCannotBeReadIsRefused() {
        assertThat(field.post("/api/v1/echo", "{}", "Content-Encoding", "gzip")
                        .expect(400)
                        .detail())
                .contains("gzip");
        assertThat(field.post("/api/v1/echo", "{}", "Content-Encoding", "br")
                        .expect(415)
                        .detail())
                .contains("'br'");
        assertThat(field.post("/api/v1/echo", "--x", "Content-Type", "multipart/form-data; boundary=x")
                        .expect(415)
                        .detail())
                .contains("--data-binary");
        assertThat(raw("POST /api/v1/echo", "localhost", "Content-Length: 10\r\n\r\n123"))
                .startsWith("HTTP/1.1 400")
                .contains("application/problem+json");
    }

    @Test
    void everyErrorIsAProblem() {
        assertThat(field.get("/api/v1/nothing").expect(404).detail()).contains("/api/v1/nothing");
        assertThat(field.get("/nothing", "Accept", "text/html").expect(404).detail())
                .contains("/swagger-ui.html");
        Response wrongMethod = field.get("/api/v1/echo").expect(405);
        assertThat(wrongMethod.detail()).contains("GET");
        assertThat(wrongMethod.header("Allow")).isEqualTo("POST");
        assertThat(field.post("/api/v1/echo?flag=maybe", "1").expect(400).detail())
                .isEqualTo("flag: expected true or false, found 'maybe'");
        assertThat(field.get("/api/v1/count").expect(400).json()).containsEntry("field", "to");
        assertThat(field.get("/api/v1/broken").expect(500).detail()).doesNotContain("secret");
        assertThat(field.get("/api/v1//echo").expect(400).detail()).contains("//");
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET /api/v1/a%zz", "GET /api/v1/{name}", "GET /api/v1/a%2Fb", "GET /api/v1/count?to=%zz"})
    void aMalformedUrlIsAProblemToo(String requestLine) {
        assertThat(raw(requestLine, "localhost", "\r\n"))
                .startsWith("HTTP/1.1 400")
                .contains("application/problem+json", "\"detail\":");
    }

    @Test
    void aWriteIsAnsweredInJsonWhateverTheClientAccepts() {
        assertThat(field.post("/api/v1/echo", "21", "Accept", "text/plain")
                        .expect(200)
                        .text())
                .isEqualTo("{\"echo\":21}");
        assertThat(field.post("/api/v1/echo", "21", "Accept", "application/yaml")
                        .expect(200)
                        .text())
                .isEqualTo("{\"echo\":21}");
    }

    @Test
    void onLoopbackForeignOriginsAndHostNamesAreRefused() {
        String own = field.uri("").toString();
        field.post("/api/v1/echo", "1", "Origin", own).expect(200);

        for (String origin : List.of("http://example.test", "null", "http://127.0.0.1:1", own + ".example.test")) {
            assertThat(field.post("/api/v1/echo", "1", "Origin", origin)
                            .expect(403)
                            .detail())
                    .contains(origin);
        }
        for (String host : List.of("example.test", "127.0.0.1.example.test", "localhost.example.test")) {
            assertThat(raw("GET /v3/api-docs", host, "\r\n"))
                    .startsWith("HTTP/1.1 403")
                    .contains(host);
        }
        for (String header : List.of("X-Forwarded-For", "X-Forwarded-Host", "Forwarded", "X-Real-IP")) {
            assertThat(field.get("/v3/api-docs", header, "localhost")
                            .expect(403)
                            .detail())
                    .contains("through a proxy", "admin-token");
        }
        field.get("/actuator/prometheus", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "image")
                .expect(403);
        field.get("/actuator/prometheus", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
                .expect(200);
        for (String host : List.of("localhost:8080", "LOCALHOST", "[::1]:8080")) {
            assertThat(raw("GET /actuator/prometheus", host, "\r\n")).startsWith("HTTP/1.1 200");
        }
        assertThat(raw("GET /actuator/health/readiness", "example.test", "\r\n"))
                .startsWith("HTTP/1.1 200")
                .doesNotContain("followers");
    }

    @Test
    void theServiceDescribesAndMeasuresItself() {
        assertThat(field.get("/swagger-ui.html").expect(302).header("Location")).endsWith("/swagger-ui/index.html");
        field.get("/swagger-ui/index.html", "Accept", "text/html").expect(200);
        assertThat(field.get("/v3/api-docs.yaml").expect(200).text()).contains("/api/v1/echo");
        assertThat(field.get("/actuator/prometheus").expect(200).text())
                .contains("meerkat_follower_gaps_total{follower=\"field.definitions\"} 0");
        assertThat(field.get("/actuator/health").expect(200).text()).doesNotContain("rabbit");
    }

    @Test
    void aStreamSendsAnyNumberOfStoredEvents() {
        try (Stream<String> lines = field.lines("/api/v1/count?to=3000")) {
            assertThat(lines.filter(line -> line.startsWith("data: "))
                            .limit(3000)
                            .toList())
                    .hasSize(3000)
                    .endsWith("data: 2999", "data: 3000");
        }
    }

    @Test
    void aClientThatStopsReadingIsDroppedAndHoldsUpNobody() throws IOException {
        try (var stalled =
                new Socket(InetAddress.getLoopbackAddress(), field.uri("/").getPort())) {
            stalled.getOutputStream().write("GET /api/v1/watch HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8));
            assertThat(stalled.getInputStream().read()).isEqualTo('H');

            assertThat(field.post("/api/v1/shout?times=20000", "x".repeat(10_000))
                            .json())
                    .containsEntry("watchers", 0.0);

            try (Stream<String> lines = field.lines("/api/v1/watch")) {
                field.post("/api/v1/shout?times=1", "\"two\\nlines\"").expect(200);
                assertThat(lines.filter(line -> line.length() > 1).limit(3).toList())
                        .containsExactly("id: one line", "event: shout", "data: \"two\\nlines\"");
            }
        }
    }
}
