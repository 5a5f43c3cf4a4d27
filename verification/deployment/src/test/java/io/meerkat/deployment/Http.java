package io.meerkat.deployment;

import io.meerkat.service.testing.Response;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** Requests to a loopback port. Headers are names and values in turn. */
final class Http {
    static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Http() {}

    static HttpRequest request(int port, String method, String path, String body, String... headers) {
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofMinutes(2))
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        return (headers.length == 0 ? request : request.headers(headers)).build();
    }

    static Response send(int port, String method, String path, String body, String... headers) {
        return send(request(port, method, path, body, headers));
    }

    private static Response send(HttpRequest request) {
        HttpResponse<String> response =
                CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
        return new Response(response.statusCode(), response.headers(), response.body());
    }

    static Response get(String address, int port, String path) {
        return send(HttpRequest.newBuilder(request(port, "GET", path, ""), (name, value) -> true)
                .uri(URI.create("http://" + address + ":" + port + path))
                .build());
    }

    static Response get(int port, String path, String... headers) {
        return send(port, "GET", path, "", headers);
    }
}
