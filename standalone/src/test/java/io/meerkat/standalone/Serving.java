package io.meerkat.standalone;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A command that serves, running on a thread of its own. */
final class Serving implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(5);

    private final HttpClient client =
            HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NORMAL).build();
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final FutureTask<Integer> code;
    private final Thread thread;

    /** Sent with every request, unless it is null. */
    String token;

    Serving(Object... args) {
        code = new FutureTask<>(() -> Meerkat.run(out, err, Call.words(args)));
        thread = new Thread(code);
        thread.start();
        awaitOutput("http://127.0.0.1:");
    }

    String out() {
        return out.toString(UTF_8);
    }

    String err() {
        return err.toString(UTF_8);
    }

    void awaitOutput(String... texts) {
        await().atMost(PATIENCE)
                .until(() -> code.isDone() || List.of(texts).stream().allMatch(out()::contains));
        assertThat(out()).as(err()).contains(texts);
    }

    URI address() {
        return URI.create(Pattern.compile("http://127.0.0.1:\\d+")
                .matcher(out())
                .results()
                .findFirst()
                .orElseThrow()
                .group());
    }

    HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return get(path, token);
    }

    HttpResponse<String> get(String path, String as) throws IOException, InterruptedException {
        return client.send(request(path, as).build(), HttpResponse.BodyHandlers.ofString());
    }

    HttpResponse<String> put(String path, String body) throws IOException, InterruptedException {
        HttpRequest request = request(path, token)
                .PUT(HttpRequest.BodyPublishers.ofString(body))
                .build();
        return client.send(request, HttpResponse.BodyHandlers.ofString());
    }

    List<Node> list(String route) throws IOException, InterruptedException {
        return Node.root(Json.parse(get("/api/v1" + route).body())).get("items").items();
    }

    int post(String route, String body) throws IOException, InterruptedException {
        HttpRequest request = request("/api/v1" + route, token)
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        return client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
    }

    /** Sends no body, and returns as soon as the answer begins. */
    HttpResponse<InputStream> open(String method, String path, String as) throws IOException, InterruptedException {
        return client.send(
                request(path, as)
                        .method(method, HttpRequest.BodyPublishers.noBody())
                        .build(),
                HttpResponse.BodyHandlers.ofInputStream());
    }

    private HttpRequest.Builder request(String path, String as) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(address().resolve(path)).timeout(PATIENCE);
        return as == null ? request : request.header("Authorization", "Bearer " + as);
    }

    @Override
    public void close() throws Exception {
        thread.interrupt();
        assertThat(code.get(PATIENCE.toSeconds(), TimeUnit.SECONDS)).as(err()).isZero();
    }
}
