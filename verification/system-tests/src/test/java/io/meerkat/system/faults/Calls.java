package io.meerkat.system.faults;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.meerkat.connectors.testing.Target;
import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Site;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One path of the users' own server, and what Meerkat has sent to it. */
final class Calls {
    private static final String KEY = "Idempotency-Key";
    private static final String CALLER = "Caller";

    /** {@code at} is when its key was first seen, by {@link System#nanoTime}. */
    record Call(String key, String caller, String body, long at) {}

    private final Target target;
    private final String path;
    private final Map<String, Long> firstSeen = new ConcurrentHashMap<>();
    private volatile String lastCaller;

    Calls(Target target, String path) {
        this.target = target;
        this.path = path + "/";
        target.replies(this.path, exchange -> {
            lastCaller = exchange.getRequestHeaders().getFirst(CALLER);
            firstSeen.putIfAbsent(exchange.getRequestHeaders().getFirst(KEY), System.nanoTime());
            exchange.sendResponseHeaders(200, -1);
        });
    }

    /** The part of an action or sink that calls here. */
    String yaml() {
        return "http: {url: '%s', timeout: 10m, headers: {%s: '%s'}}"
                .formatted(target.url(path), CALLER, Deployment.CALLER);
    }

    /** Not counting repeats. */
    int count() {
        return firstSeen.size();
    }

    String lastCaller() {
        return lastCaller;
    }

    /** Oldest first. */
    List<Call> all() {
        return target.received(path).stream()
                .map(call -> new Call(
                        call.header(KEY),
                        call.header(CALLER),
                        call.body(),
                        firstSeen.getOrDefault(call.header(KEY), System.nanoTime())))
                .toList();
    }

    /** In the order of each one's first call. */
    Map<Match, List<Call>> byMatch() {
        return all().stream()
                .collect(groupingBy(call -> Match.of(Site.json(call.body())), LinkedHashMap::new, toList()));
    }
}
