package io.meerkat.standalone.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.standalone.cli.CommandFailedException;
import io.meerkat.standalone.server.Server;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The REST API, used as any client would use it. */
final class Api {
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final Server server;
    private final URI address;
    private final Optional<String> token;

    Api(Server server) {
        this.server = server;
        this.address = server.address();
        this.token = server.adminToken();
    }

    void post(String route, List<Map<String, Object>> events) {
        send(request(route)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(Json.write(events))));
    }

    /** Every item of a list. The filter is part of a query, and may be empty. */
    List<Node> list(String route, String filter) {
        List<Node> items = new ArrayList<>();
        String query = route + "?limit=1000" + (filter.isEmpty() ? "" : "&" + filter);
        for (String cursor = ""; ; ) {
            Node page = send(request(query + cursor));
            items.addAll(page.get("items").items());
            if (!page.get("next").isPresent()) {
                return items;
            }
            cursor = "&cursor=" + URLEncoder.encode(page.get("next").text(), UTF_8);
        }
    }

    private HttpRequest.Builder request(String route) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(address.resolve("/api/v1" + route)).timeout(Duration.ofMinutes(1));
        token.ifPresent(secret -> request.header("Authorization", "Bearer " + secret));
        return request;
    }

    private Node send(HttpRequest.Builder builder) {
        HttpRequest request = builder.build();
        String failure;
        try {
            HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() < 300) {
                return Node.root(Json.parse(response.body()));
            }
            failure = "answered " + response.statusCode() + " " + response.body();
        } catch (IOException e) {
            failure = "failed: " + e;
        } catch (InterruptedException e) {
            throw new Stage.Stopped();
        }
        throw server.stopsWithin(Duration.ZERO)
                ? new Stage.Stopped()
                : new CommandFailedException(request.method() + " " + request.uri() + " " + failure);
    }
}
