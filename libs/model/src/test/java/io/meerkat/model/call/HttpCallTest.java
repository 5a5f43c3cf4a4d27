package io.meerkat.model.call;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.model.BadInputException;
import io.meerkat.model.definition.ActionDefinition;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.definition.HttpCall;
import io.meerkat.model.value.Json;
import java.net.URI;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpCallTest {
    private static final String URL = "http://127.0.0.1:9000/hook";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ftp://pump/on                  | starts with http:// or https://
            pump/on                        | starts with http:// or https://
            {secret.HOOK}                  | starts with http:// or https://
            http://{source}/on             | cannot be part of the host
            http://pump{shelf}             | cannot be part of the host
            http://pump:{port}/on          | cannot be part of the host
            http:///on                     | is not a host
            http://my!pump/on              | is not a host
            http://pump:70000/on           | the port must be
            http://admin:pw@pump/on        | as username and password
            http://169.254.7.7/on          | link-local
            http://[fe80::1]/on            | link-local
            http://pump/on#now             | write %23
            http://pump/{shelf             | never closed
            http://pump/{secret.my-token}  | the name of a secret
            """)
    void refusesAUrlWithItsCause(String url, String cause) {
        assertRefused(Map.of("url", url), "http.url", cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            "method": "TRACE"                                     | http.method                 | expected one of POST
            "timeout": "1h"                                       | http.timeout                | at most 10m
            "headers": {"Host": "pump"}                           | http.headers.Host           | set by the HTTP client
            "headers": {"content-length": 3}                      | http.headers.content-length | set by the HTTP client
            "headers": {"X Shelf": "1"}                           | http.headers.X Shelf        | not the name of a header
            "headers": {"A": "1", "a": "2"}                       | http.headers.a              | given twice
            "headers": {"A": "1\\nB: 2"}                          | http.headers.A              | printable ASCII
            "headers": {"Content-Type": "{kind}"}                 | http.headers.Content-Type   | cannot hold a placeholder
            "method": "get", "body": "on"                         | http.body                   | has no body
            "body": "{\\"level\\": {level},}"                     | http.body                   | not valid JSON
            "body": "{\\"a\\": \\"\\\\{level}\\"}"                | http.body                   | not valid JSON
            "body": {"text": ["ok", "{level"]}                    | http.body.text[1]           | never closed
            "body": {"text": {"message": null}}                   | http.body.text.message      | put quotes around
            "headers": {"Content-Type": "text/csv"}, "body": [1]  | http.body                   | write the body as text
            """)
    void refusesTheRestOfACallWithItsPathAndCause(String properties, String path, String cause) {
        assertRefused(Json.parse("{\"url\": \"" + URL + "\", " + properties + "}"), path, cause);
    }

    @Test
    void encodesWhatAUrlCannotHoldAndKeepsWrittenEscapes() {
        assertThat(fill(Urls.parse("HTTP://[::1]:81/año%20x?cmnd=Power On&f[a]=100%&k={key}"), "a&b"))
                .isEqualTo("HTTP://[::1]:81/a%C3%B1o%20x?cmnd=Power%20On&f%5Ba%5D=100%25&k=a%26b");
    }

    @Test
    void dotsCannotClimbAPath() {
        CallText url = Urls.parse("http://pump/shelves/{key}/on");

        assertThat(fill(url, "..")).isEqualTo("http://pump/shelves/%2E%2E/on");
        assertThat(fill(url, "../admin")).isEqualTo("http://pump/shelves/%2E%2E%2Fadmin/on");
        assertThat(fill(url, "1.5")).isEqualTo("http://pump/shelves/1.5/on");
    }

    @Test
    void aValueOutsideAJsonStringKeepsItsType() {
        BodyTemplate body = body("{\"v\": {v}, \"text\": \"is {v}\"}");

        assertThat(body.contentType()).isEqualTo("application/json");
        assertThat(fill(body.text(), 21.0)).isEqualTo("{\"v\": 21, \"text\": \"is 21\"}");
        assertThat(fill(body.text(), List.of("a"))).isEqualTo("{\"v\": [\"a\"], \"text\": \"is [\\\"a\\\"]\"}");
    }

    @Test
    void textThatIsNotJsonIsPlain() {
        for (String text : List.of("ON", "{message}", "[{severity}] {message}", "")) {
            assertThat(body(text).contentType()).isEqualTo("text/plain; charset=utf-8");
        }
    }

    @Test
    void xmlIsEscaped() {
        assertThat(fill(body("application/xml", "<m>{v}</m>").text(), "</m>&")).isEqualTo("<m>&#60;/m&#62;&#38;</m>");
    }

    @Property(seed = "11", tries = 300)
    void anyValueStaysOneValueWhereverItLands(@ForAll("awkward") String value) {
        URI uri = URI.create(fill(Urls.parse("http://pump/a/{v}/b?q={v}&r=1"), "x" + value));
        assertThat(uri.getHost()).isEqualTo("pump");
        assertThat(uri.normalize().getRawPath().split("/", -1)).hasSize(4);
        assertThat(uri.getPath()).isEqualTo("/a/x" + value + "/b");
        assertThat(decoded(uri.getRawQuery())).containsExactly("q=x" + value, "r=1");

        var expected = Map.of("a", "\"" + value, "b", List.of(value, true));
        assertThat(Json.parse(
                        fill(body("{\"a\": \"\\\"{v}\", \"b\": [{v}, true]}").text(), value)))
                .isEqualTo(expected);
        assertThat(Json.parse(fill(
                        body(Map.of("a", "\"{v}", "b", List.of("{v}", true))).text(), value)))
                .isEqualTo(expected);

        BodyTemplate form = body("application/x-www-form-urlencoded", Map.of("a b", "& {v}"));
        assertThat(decoded(fill(form.text(), value))).containsExactly("a b=& " + value);
        assertThat(PlaceholderContext.HEADER.escape(value)).matches("[ -~]*");
    }

    @Property(seed = "12", tries = 2000)
    void anyUrlIsRefusedOrKeepsItsHost(@ForAll("awkward") String tail, @ForAll("awkward") String value) {
        CallText url;
        try {
            url = Urls.parse("http://pump" + tail);
        } catch (BadInputException e) {
            assertThat(e.problem().cause()).isNotBlank();
            return;
        }
        assertThat(URI.create(fill(url, value)).getHost())
                .isNotNull()
                .isEqualTo(URI.create(fill(url, "x")).getHost());
    }

    @Property(seed = "13", tries = 2000)
    void anyJsonBodyIsRefusedOrGivesJson(@ForAll("awkward") String inside, @ForAll("awkward") String value) {
        BodyTemplate body;
        try {
            body = body("application/json", "[\"" + inside + "\"]");
        } catch (BadInputException e) {
            assertThat(e.problem().field()).isEqualTo("http.body");
            return;
        }
        assertThat(Json.parse(fill(body.text(), value))).isInstanceOf(List.class);
    }

    @Provide
    Arbitrary<String> awkward() {
        return Arbitraries.of("/ .. . ? & = # % + @ : \\ \" ', { } {v} [ ] \r\n \0 é 冷 🐾 a 1 ,".split(" "))
                .list()
                .ofMaxSize(6)
                .map(pieces -> String.join("", pieces));
    }

    private static List<String> decoded(String query) {
        return List.of(query.split("&", -1)).stream()
                .map(pair -> URLDecoder.decode(pair, UTF_8))
                .toList();
    }

    private static String fill(CallText text, Object value) {
        return text.render(slot -> slot.place().escape(value));
    }

    @Test
    void refusesALoginThatIsIncompleteOrShowsItsPassword() {
        assertRefused(Map.of("url", URL, "password", "{secret.P}"), "http.username", "a password needs one");
        assertRefused(Map.of("url", URL, "mechanism", "digest"), "http.username", "a mechanism needs one");
        assertRefused(Map.of("url", URL, "username", "u", "password", "p"), "http.password", "{secret.NAME}");
        assertRefused(Map.of("url", URL, "username", "u", "mechanism", "ntlm"), "http.mechanism", "digest");
        assertRefused(
                Map.of("url", URL, "username", "u", "headers", Map.of("authorization", "x")),
                "http.username",
                "cannot stand beside the header Authorization");
    }

    private static BodyTemplate body(Object body) {
        return call(Map.of("url", URL, "body", body)).body();
    }

    private static BodyTemplate body(String contentType, Object body) {
        return call(Map.of("url", URL, "headers", Map.of("content-type", contentType), "body", body))
                .body();
    }

    private static HttpCall call(Object http) {
        var action = (ActionDefinition) Definition.parse(Map.of("kind", "action", "name", "a", "http", http));
        return (HttpCall) ((ActionDefinition.Send) action.steps().get(0)).call();
    }

    private static void assertRefused(Object http, String path, String cause) {
        assertThatThrownBy(() -> call(http)).isInstanceOfSatisfying(BadInputException.class, e -> {
            assertThat(e.problem().field()).isEqualTo(path);
            assertThat(e.problem().cause()).contains(cause);
        });
    }
}
