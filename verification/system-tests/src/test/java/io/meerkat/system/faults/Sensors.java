package io.meerkat.system.faults;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.meerkat.service.testing.Response;
import io.meerkat.system.deployment.Deployment;
import io.meerkat.system.deployment.Instance;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import tools.jackson.databind.json.JsonMapper;

/**
 * The load: simulated sensors behind ten gateways, each of which posts one reading of each of its sensors about five
 * times a second. A post that fails is sent again, with the same event ids, until it gets 202. Only then does the next follow.
 */
final class Sensors implements AutoCloseable {
    private static final int GATEWAYS = 10;
    private static final int POSTS_A_SECOND = 5;
    private static final long RETRY_NANOS = Duration.ofMillis(50).toNanos();
    private static final long LONGEST_RUN_NANOS = Duration.ofMinutes(20).toNanos();
    private static final long SHUN_NANOS = Duration.ofSeconds(5).toNanos();
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    enum Routing {
        /** Each post goes to the next receiver. One that fails is left out for a while. */
        IN_TURN,
        /** Each gateway has one receiver, and waits for it. */
        FIXED
    }

    /** An event that got 202, and when by {@link System#nanoTime}. */
    record Accepted(String sensor, String id, Instance receiver, long at) {}

    /** A post that did not. It has no response if none came. */
    record Failure(Instance receiver, Optional<Response> response) {}

    private final String type;
    private final List<Instance> receivers;
    private final Routing routing;
    private final int perGateway;
    private final long periodNanos;
    private final IntPredicate tooMany;
    private final Queue<Accepted> accepted = new LinkedBlockingQueue<>();
    private final Queue<Failure> failures = new LinkedBlockingQueue<>();
    private final ExecutorService threads = Executors.newFixedThreadPool(GATEWAYS);
    private final long startedAt = System.nanoTime();
    private final List<CompletableFuture<Void>> gateways;
    private volatile boolean stopping;

    /** They hold back for as long as the number of accepted events is {@code tooMany}. */
    Sensors(String type, List<Instance> receivers, Routing routing, int eventsASecond, IntPredicate tooMany) {
        this.tooMany = tooMany;
        this.type = type;
        this.receivers = receivers;
        this.routing = routing;
        this.perGateway = Math.max(1, eventsASecond / GATEWAYS / POSTS_A_SECOND);
        this.periodNanos = Duration.ofSeconds((long) GATEWAYS * perGateway).toNanos() / eventsASecond;
        this.gateways = IntStream.range(0, GATEWAYS)
                .mapToObj(number -> CompletableFuture.runAsync(new Gateway(number)::run, threads))
                .toList();
    }

    /** Oldest first. */
    List<Accepted> accepted() {
        return List.copyOf(accepted);
    }

    List<Failure> failuresAt(Instance receiver) {
        return failures.stream()
                .filter(failure -> failure.receiver().equals(receiver))
                .toList();
    }

    /** Each sensor's accepted events, in threes. This is the whole of what the rule is meant to do. */
    Map<Match, List<Accepted>> expected() {
        Map<Match, List<Accepted>> matches = new LinkedHashMap<>();
        int size = Match.STEPS.size();
        accepted().stream()
                .collect(groupingBy(Accepted::sensor, TreeMap::new, toList()))
                .forEach((sensor, events) -> {
                    for (int end = size; end <= events.size(); end += size) {
                        List<Accepted> steps = events.subList(end - size, end);
                        matches.put(
                                new Match(
                                        sensor, steps.stream().map(Accepted::id).toList()),
                                steps);
                    }
                });
        return matches;
    }

    /** Accepted events a second, from the start to the last of them. */
    double rate() {
        List<Accepted> all = accepted();
        return all.isEmpty() ? 0 : all.size() * 1e9 / (all.get(all.size() - 1).at() - startedAt);
    }

    /** Returns once every post that was begun has been accepted, since a refused one may or may not count. */
    void finish() {
        stopping = true;
        CompletableFuture.allOf(gateways.toArray(CompletableFuture[]::new))
                .orTimeout(Deployment.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    @Override
    public void close() {
        stopping = true;
        threads.shutdownNow();
    }

    private final class Gateway {
        private final int number;
        private final Map<Instance, Long> failedAt = new HashMap<>();
        private int turn;

        Gateway(int number) {
            this.number = number;
            this.turn = number;
        }

        void run() {
            long due = startedAt + number * periodNanos / GATEWAYS;
            for (int round = 0; sleepUntil(due) && !stopping; ) {
                if (!tooMany.test(accepted.size())) {
                    post(round++);
                }
                // One that was held up makes up for it only a little, so that no burst hides a pause.
                due = Math.max(due + periodNanos, System.nanoTime() + periodNanos / 10);
            }
        }

        private void post(int round) {
            // Sensors begin in different rounds, so that matches complete all the time.
            List<String> sensors = IntStream.range(0, perGateway)
                    .filter(sensor -> round >= (number + sensor) % Match.STEPS.size())
                    .mapToObj(sensor -> "g" + number + "s" + sensor)
                    .toList();
            String time = Instant.now().toString();
            String body = JsonMapper.shared()
                    .writeValueAsString(sensors.stream()
                            .map(sensor -> Map.of(
                                    "id", sensor + "-" + round,
                                    "type", type,
                                    "source", sensor,
                                    "time", time,
                                    "data", Map.of("round", round)))
                            .toList());
            while (!sensors.isEmpty()) {
                Instance receiver = choose();
                Optional<Response> response = offer(receiver, body);
                long now = System.nanoTime();
                if (response.filter(answer -> answer.status() == 202).isPresent()) {
                    sensors.forEach(sensor -> accepted.add(new Accepted(sensor, sensor + "-" + round, receiver, now)));
                    return;
                }
                failures.add(new Failure(receiver, response));
                failedAt.put(receiver, now);
                if (!sleepUntil(now + RETRY_NANOS)) {
                    throw new IllegalStateException("No receiver took round " + round + " of gateway " + number);
                }
            }
        }

        private Instance choose() {
            if (routing == Routing.FIXED) {
                return receivers.get(number % receivers.size());
            }
            failedAt.values().removeIf(at -> System.nanoTime() - at > SHUN_NANOS);
            Instance next;
            do {
                next = receivers.get(turn++ % receivers.size());
            } while (failedAt.containsKey(next) && failedAt.size() < receivers.size());
            return next;
        }

        private static Optional<Response> offer(Instance receiver, String body) {
            try {
                return Optional.of(receiver.send("POST", "/api/v1/events", body, TIMEOUT));
            } catch (UncheckedIOException e) {
                return Optional.empty();
            }
        }

        /** False if the load must end. */
        private boolean sleepUntil(long due) {
            try {
                TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
                return due - startedAt < LONGEST_RUN_NANOS;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }
    }
}
