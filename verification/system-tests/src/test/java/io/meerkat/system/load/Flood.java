package io.meerkat.system.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.meerkat.system.deployment.Service;
import io.meerkat.system.deployment.Site;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How many HTTP actions {@code meerkat up} makes, what it writes for each, and how long another rule's call then waits. */
final class Flood {
    private static final int POST = 1_000;
    private static final int KEYS = 20_000;
    private static final int WARM_UP = 100_000;
    private static final int MEASURED = 100_000;
    private static final int BARE_CONNECTIONS = 16;

    private final Site site;
    private final Pager pager;

    private Flood(Site site, Pager pager) {
        this.site = site;
        this.pager = pager;
    }

    static void run() {
        try (var pager = new Pager();
                var images = Sites.standalone("flood")) {
            Report.table(
                    "Compiler",
                    "Bare client, calls/s",
                    "Actions/s",
                    "Ratio",
                    "KB for a match with its action",
                    "With no action",
                    "For the action",
                    "Another rule's call behind 20,000 alarms, ms");
            new Flood(images, pager).measure("As in the images");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        try (var pager = new Pager();
                var launcher = Sites.launched("flood")) {
            new Flood(launcher, pager).measure("As `meerkat up` starts it");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void measure(String name) throws IOException {
        site.create("/actions/page", "http: {url: '%s'}".formatted(pager.url("/page")));
        site.create("/actions/off", "http: {url: '%s'}".formatted(pager.url("/off")));
        site.create("/rules/hot", "{pattern: [{name: it, type: hot}], actions: [page]}");
        site.create("/rules/plain", "{pattern: [{name: it, type: plain}]}");
        site.create("/rules/warm", "{type: room, when: celsius > 8, actions: [page]}");
        site.create("/rules/full", "{pattern: [{name: it, type: full}], actions: [off]}");
        Use process = Use.of(site).get(0);
        send("hot", WARM_UP);
        finish(WARM_UP);

        long written = process.bytesWritten();
        long start = System.nanoTime();
        send("hot", MEASURED);
        finish(WARM_UP + MEASURED);
        double rate = MEASURED * 1e9 / (pager.lastAt("/page") - start);
        double withAction = (process.bytesWritten() - written) / 1e3 / MEASURED;

        written = process.bytesWritten();
        send("plain", MEASURED);
        finish(WARM_UP + MEASURED);
        double without = (process.bytesWritten() - written) / 1e3 / MEASURED;

        double wait = waitBehindAlarms();
        double bare = bareRate();
        Report.row(name, bare, rate, rate / bare, withAction, without, withAction - without, wait);
        if (pager.calls("/page") != WARM_UP + MEASURED + KEYS) {
            throw new IllegalStateException("the pager had " + pager.calls("/page") + " calls");
        }
    }

    /** From the 202 for the event that switches a pump off, which is posted right behind the alarms. */
    private double waitBehindAlarms() throws IOException {
        try (var connection =
                new Connection(site.deployment().first(Service.RECEIVER).port())) {
            post(connection, events("room", 0, KEYS));
            post(connection, events("full", 0, 1));
        }
        long posted = System.nanoTime();
        finish(WARM_UP + MEASURED + KEYS);
        return (pager.lastAt("/off") - posted) / 1e6;
    }

    private void send(String type, int count) throws IOException {
        try (var connection =
                new Connection(site.deployment().first(Service.RECEIVER).port())) {
            for (int sent = 0; sent < count; sent += POST) {
                post(connection, events(type, sent, POST));
            }
        }
    }

    /** Nothing is listed until the calls have stopped, so that asking takes nothing from them. */
    private void finish(int calls) {
        site.deployment()
                .await()
                .atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> pager.calls("/page") >= calls && System.nanoTime() - pager.lastAt("/page") > 2e9);
        site.settle();
    }

    private double bareRate() {
        byte[] body = " ".repeat(600).getBytes(UTF_8);
        long start = System.nanoTime();
        List<CompletableFuture<Void>> clients = Stream.generate(() -> CompletableFuture.runAsync(
                        () -> {
                            try (var connection = new Connection(pager.port())) {
                                for (int i = 0; i < MEASURED / BARE_CONNECTIONS; i++) {
                                    connection.post(body);
                                }
                            } catch (IOException e) {
                                throw new UncheckedIOException(e);
                            }
                        },
                        work -> new Thread(work).start()))
                .limit(BARE_CONNECTIONS)
                .toList();
        clients.forEach(CompletableFuture::join);
        return MEASURED * 1e9 / (System.nanoTime() - start);
    }

    private static byte[] events(String type, int first, int count) {
        return IntStream.range(first, first + count)
                .mapToObj(i ->
                        "{\"type\":\"" + type + "\",\"source\":\"k" + i % KEYS + "\",\"celsius\":" + (9 + i % 20) + "}")
                .collect(joining("\n"))
                .getBytes(UTF_8);
    }

    private static void post(Connection connection, byte[] body) throws IOException {
        int status = connection.post(body);
        if (status != 202) {
            throw new IllegalStateException("a post was answered with " + status);
        }
    }
}
