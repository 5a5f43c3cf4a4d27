package io.meerkat.connectors.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A real HTTP server on loopback that records its requests. It answers 200 wherever it was not told otherwise. */
public final class Target implements AutoCloseable {
    /** A request, with its path and query as they were sent. */
    public record Received(String method, String target, Headers headers, String body) {
        public String header(String name) {
            return headers.getFirst(name);
        }

        public String field(String name) {
            return Node.root(Json.parse(body)).get(name).text();
        }
    }

    /** How a path is answered. */
    public interface Reply {
        void send(HttpExchange exchange) throws IOException, InterruptedException;
    }

    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Received> received = new CopyOnWriteArrayList<>();
    private final Map<String, Reply> replies = new ConcurrentHashMap<>();

    public Target() {
        this(0);
    }

    public Target(int port) {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 512);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", this::handle);
        server.setExecutor(threads);
        server.start();
    }

    /** A loopback port on which nothing listens, until a target is started on it. */
    public static int unusedPort() {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String url(String path) {
        return "http://127.0.0.1:" + server.getAddress().getPort() + path;
    }

    public void replies(String path, Reply reply) {
        replies.put(path, reply);
    }

    /** Answers with these statuses in turn, and with the last from then on. */
    public void answers(String path, int... statuses) {
        var calls = new AtomicInteger();
        replies(
                path,
                exchange -> exchange.sendResponseHeaders(
                        statuses[Math.min(calls.getAndIncrement(), statuses.length - 1)], -1));
    }

    /** Answers nothing on this path until the result is run. */
    public Runnable holds(String path) {
        var gate = new CountDownLatch(1);
        replies(path, exchange -> {
            gate.await();
            exchange.sendResponseHeaders(200, -1);
        });
        return gate::countDown;
    }

    /** The requests whose path starts like this, oldest first. */
    public List<Received> received(String start) {
        return received.stream()
                .filter(request -> request.target().startsWith(start))
                .toList();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Reply reply = replies.getOrDefault(
                    exchange.getRequestURI().getRawPath(), plain -> plain.sendResponseHeaders(200, -1));
            received.add(new Received(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
            reply.send(exchange);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
