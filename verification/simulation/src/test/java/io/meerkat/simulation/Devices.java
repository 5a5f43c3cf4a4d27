package io.meerkat.simulation;

import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.replication.testing.Machine;
import io.meerkat.replication.testing.World;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Simulated sensors. Each sends its next reading once the last got 202, to any receiver, and after a failure or a timeout
 * sends the same one to another.
 */
final class Devices {

    private static final long TIMEOUT_MILLIS = 3_000;

    private final Stage stage;
    private final World world;
    private final SplittableRandom workload;
    private final long start;
    private final long busyMillis;
    private int numbered;
    private int unfinished;

    /** A reading, and when it is due. */
    private record Due(long at, Reading reading) {}

    /** Equal workloads give equal readings, but for the time at which the run starts. */
    Devices(Stage stage, long workload) {
        this.stage = stage;
        this.world = stage.world;
        this.workload = new SplittableRandom(workload);
        this.start = world.now();
        // A short one has room for an episode or two of faults. In a long one, each meets what the last has left
        // behind.
        this.busyMillis = workload % 5 == 0 ? 24_000 : 8_000;
    }

    void start() {
        for (int device = 0; device < 3; device++) {
            // Its steps come in bursts, a few milliseconds apart.
            run(
                    "line" + device,
                    () -> workload.nextInt(3) == 0 ? workload.nextLong(6_000) : workload.nextLong(5),
                    turn -> "abc".substring(turn % 3, turn % 3 + 1),
                    Map::of);
        }
        for (int device = 0; device < 2; device++) {
            run(
                    "room" + device,
                    () -> workload.nextLong(5_000),
                    turn -> "temperature",
                    () -> Map.of("celsius", workload.nextBoolean() ? 4.0 : 12.0));
            run("shelf" + device, () -> workload.nextLong(14_000), turn -> "level", Map::of);
        }
        for (int device = 0; device < busyMillis / 2_400; device++) {
            once(workload.nextLong(busyMillis), "count", "counter" + device, Map.of());
        }
        for (int device = 0; device < 3; device++) {
            once(workload.nextLong(busyMillis), "door", "door" + device, Map.of("open", true));
            once(workload.nextLong(busyMillis), "alive", "battery" + device, Map.of());
        }
    }

    long lastDueAt() {
        return start + busyMillis;
    }

    void sendLast() {
        once(world.now() - start, "last", "last", Map.of());
    }

    boolean areDone() {
        return unfinished == 0;
    }

    private void run(String source, LongSupplier pause, IntFunction<String> type, Supplier<Map<String, Object>> data) {
        Queue<Due> script = new ArrayDeque<>();
        for (long at = pause.getAsLong(); at < busyMillis; at += 1 + pause.getAsLong()) {
            script.add(due(at, type.apply(script.size()), source, data.get()));
        }
        unfinished++;
        next(script);
    }

    private void once(long at, String type, String source, Map<String, Object> data) {
        unfinished++;
        next(new ArrayDeque<>(List.of(due(at, type, source, data))));
    }

    /** The first line has no clock, so only the receivers' stamps put its steps in order. */
    private Due due(long at, String type, String source, Map<String, Object> data) {
        Map<String, Object> numberedData = new TreeMap<>(data);
        numberedData.put("n", (double) ++numbered);
        return new Due(
                start + at,
                new Reading(
                        "e" + numbered,
                        type,
                        source,
                        source.equals("line0") ? null : World.EPOCH + start + at,
                        Fields.of(numberedData)));
    }

    private void next(Queue<Due> script) {
        if (script.isEmpty()) {
            unfinished--;
        } else {
            // A flush and a round trip take a millisecond at least.
            world.after(Math.max(1, script.element().at() - world.now()), () -> send(script));
        }
    }

    private void send(Queue<Due> script) {
        List<Machine> receivers = stage.site.machines("receiver");
        Machine receiver = receivers.get(world.random().nextInt(receivers.size()));
        Reading reading = script.element().reading();
        var answer = new CompletableFuture<Boolean>();
        receiver.life().after(0, () -> {
            var unused = stage.post(receiver, reading).handle((done, failure) -> answer.complete(failure == null));
        });
        world.after(receiver.life().isDead() ? 1 : TIMEOUT_MILLIS, () -> answer.complete(false));
        var unused = answer.thenAccept(accepted -> {
            if (accepted) {
                world.tell("      " + receiver.name() + " accepts " + reading.id() + " of " + reading.source());
                script.remove();
                goOnOnceInTheLog(receiver, script, false);
            } else {
                world.after(50, () -> send(script));
            }
        });
    }

    /**
     * While one receiver alone is cut off, what it spools comes after what the others take, and so is late. That is a
     * stated limit, so a device stays clear of it by waiting.
     */
    private void goOnOnceInTheLog(Machine receiver, Queue<Due> script, boolean waited) {
        if (stage.site.broker.isRunning() && receiver.parts().bus().outage().isPresent()) {
            world.after(500, () -> goOnOnceInTheLog(receiver, script, true));
        } else {
            world.after(waited ? 2_000 : 0, () -> next(script));
        }
    }
}
