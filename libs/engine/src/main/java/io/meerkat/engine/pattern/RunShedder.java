package io.meerkat.engine.pattern;

import io.meerkat.engine.rule.Key;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.ToIntFunction;

/**
 * Load shedding for one pattern. It keeps the rule within {@code maxRuns}, and within a number of bound events that
 * follows from it, because a thousand runs of a thousand events take as much memory as a million short ones.
 *
 * <p>It takes from the keys that hold most, so that a key which floods the rule does not cost a quiet key its only run.
 * It thins a key's runs evenly by age rather than dropping the oldest, which are the ones that a long trend needs.
 */
final class RunShedder {
    private static final int NODES_PER_RUN = 3;
    private static final long MIN_NODE_LIMIT = 300_000;

    private record KeyLoad(Key key, Runs runs, int weight) {}

    private final int maxRuns;
    private final long maxNodes;
    private final RunTracer tracer;

    /**
     * The nodes made since the last count. They are counted after each quarter of the limit, so the cost per node is
     * small.
     */
    private long uncounted;

    RunShedder(int maxRuns, RunTracer tracer) {
        this.maxRuns = maxRuns;
        this.maxNodes = Math.max(MIN_NODE_LIMIT, (long) NODES_PER_RUN * maxRuns);
        this.tracer = tracer;
    }

    void grew(int nodes) {
        uncounted += nodes;
    }

    boolean isDue(int openRuns) {
        return openRuns > maxRuns || uncounted > maxNodes / 4;
    }

    /** Brings the rule within its limits, and returns how many runs it dropped. */
    int shed(Map<Key, Runs> keys) {
        int dropped = shed(keys, Runs::size, maxRuns);
        if (uncounted > maxNodes / 4) {
            uncounted = 0;
            dropped += shed(keys, Runs::countNodes, maxNodes);
        }
        return dropped;
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeLong(uncounted);
    }

    void read(SnapshotReader in) throws IOException {
        uncounted = in.readLong();
    }

    /** Sheds down to nine tenths of the limit, so that shedding is rare. */
    private int shed(Map<Key, Runs> keys, ToIntFunction<Runs> weigh, long limit) {
        List<KeyLoad> loads = keys.entrySet().stream()
                .map(entry -> new KeyLoad(entry.getKey(), entry.getValue(), weigh.applyAsInt(entry.getValue())))
                .toList();
        long total = loads.stream().mapToLong(KeyLoad::weight).sum();
        if (total <= limit) {
            return 0;
        }
        PriorityQueue<KeyLoad> heaviest = new PriorityQueue<>(Comparator.<KeyLoad>comparingInt(load -> -load.weight())
                .thenComparingLong(load -> oldestStart(load.runs())));
        heaviest.addAll(loads);
        int dropped = 0;
        while (total > limit - limit / 10) {
            KeyLoad load = heaviest.remove();
            dropped += thin(load.key(), load.runs(), 10, "the rule reached maxRuns");
            KeyLoad lighter = new KeyLoad(load.key(), load.runs(), weigh.applyAsInt(load.runs()));
            total -= load.weight() - lighter.weight();
            heaviest.add(lighter);
        }
        return dropped;
    }

    /** Drops one run in {@code oneIn} from the key's longest queue, and returns how many it dropped. */
    int thin(Key key, Runs runs, int oneIn, String reason) {
        int step = Automaton.stepsIn(runs.occupied())
                .boxed()
                .max(Comparator.comparingInt(each -> runs.queue(each).size()))
                .orElseThrow();
        RunQueue queue = runs.queue(step);
        int size = queue.size();
        BitSet spared = spread(queue, size - Math.max(1, size / oneIn));
        int kept = 0;
        for (int i = 0; i < size; i++) {
            if (spared.get(i)) {
                queue.set(kept++, queue.get(i));
            } else {
                tracer.ended(key, runs, queue.get(i), key.clock(), reason);
            }
        }
        runs.remove(step, kept, size);
        return size - kept;
    }

    /** Picks {@code room} runs to keep: the oldest in each equal part of the queue's time span, and then the newest. */
    private static BitSet spread(RunQueue queue, int room) {
        BitSet picked = new BitSet();
        long oldest = queue.get(0).first().time();
        double partsPerMilli =
                (room - 1.0) / (queue.get(queue.size() - 1).first().time() - oldest + 1);
        long lastPart = -1;
        for (int i = 0; i < queue.size() && room > 1; i++) {
            long part = (long) ((queue.get(i).first().time() - oldest) * partsPerMilli);
            picked.set(i, part > lastPart);
            lastPart = part;
        }
        int newest = queue.size();
        for (int left = room - picked.cardinality(); left > 0; left--) {
            newest = picked.previousClearBit(newest - 1);
            picked.set(newest);
        }
        return picked;
    }

    private static long oldestStart(Runs runs) {
        return Automaton.stepsIn(runs.occupied())
                .mapToLong(step -> runs.queue(step).get(0).start())
                .min()
                .orElse(Long.MAX_VALUE);
    }
}
