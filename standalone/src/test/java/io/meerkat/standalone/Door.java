package io.meerkat.standalone;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A proxy on loopback in front of a real site, which fails as it is told to. */
final class Door implements AutoCloseable {
    /** What becomes of one request. */
    enum Fault {
        NONE,
        TOO_MANY,
        REFUSED,
        UNAVAILABLE_BUT_STORED,
        ANSWER_LOST
    }

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** While it is true, every request gets what a front door says when no replica is ready. */
    volatile boolean down;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<Fault> faults;
    private final Queue<InputStream> streams = new ConcurrentLinkedQueue<>();
    private final HttpServer server;
    private final String site;
    private final String routes;

    /** The faults are for the writes, in turn. Routes that do not match are missing, as at another service's port. */
    Door(SharedSite site, String routes, Fault... faults) throws IOException {
        this.site = site.url();
        this.routes = routes;
        this.faults = new ConcurrentLinkedQueue<>(List.of(faults));
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                serve(exchange);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    boolean hasStreams() {
        return !streams.isEmpty();
    }

    void cutStreams() throws IOException {
        for (InputStream stream = streams.poll(); stream != null; stream = streams.poll()) {
            stream.close();
        }
    }

    private void serve(HttpExchange exchange) throws IOException, InterruptedException {
        byte[] body = exchange.getRequestBody().readAllBytes();
        Fault fault = exchange.getRequestMethod().equals("GET") || faults.isEmpty() ? Fault.NONE : faults.remove();
        if (down) {
            exchange.sendResponseHeaders(503, -1);
            return;
        }
        if (fault == Fault.TOO_MANY || fault == Fault.REFUSED) {
            refuse(exchange, fault == Fault.TOO_MANY ? 429 : 400);
            return;
        }
        HttpResponse<InputStream> answer = forward(exchange, body);
        try (InputStream in = answer.body()) {
            if (fault == Fault.UNAVAILABLE_BUT_STORED) {
                refuse(exchange, 503);
            } else if (fault == Fault.NONE) {
                String type = answer.headers().firstValue("Content-Type").orElse("text/plain");
                exchange.getResponseHeaders().set("Content-Type", type);
                exchange.sendResponseHeaders(answer.statusCode(), answer.statusCode() == 204 ? -1 : 0);
                if (type.startsWith("text/event-stream")) {
                    streams.add(in);
                }
                byte[] buffer = new byte[8192];
                for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
                    exchange.getResponseBody().write(buffer, 0, count);
                    exchange.getResponseBody().flush();
                }
            }
        }
    }

    private HttpResponse<InputStream> forward(HttpExchange exchange, byte[] body)
            throws IOException, InterruptedException {
        String route = exchange.getRequestURI().toString();
        String target = route.matches("/api/v1/(" + routes + ").*") ? route : "/api/v1/elsewhere";
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(site + target))
                .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body));
        for (String name : List.of("Authorization", "Content-Type", "Last-Event-ID")) {
            exchange.getRequestHeaders().getOrDefault(name, List.of()).forEach(value -> request.header(name, value));
        }
        return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
    }

    private static void refuse(HttpExchange exchange, int status) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", "application/problem+json");
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write("{\"detail\": \"a simulated fault\"}".getBytes(UTF_8));
    }

    @Override
    public void close() throws IOException {
        cutStreams();
        server.stop(0);
        threads.shutdownNow();
    }
}
