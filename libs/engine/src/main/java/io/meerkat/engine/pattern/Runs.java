package io.meerkat.engine.pattern;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.budget.MemoryEstimate;
import io.meerkat.engine.context.Binding;
import io.meerkat.engine.context.UsedThreshold;
import io.meerkat.engine.rule.KeyState;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One key's open runs of one rule, by the step that bound their last event. */
public final class Runs extends KeyState {
    /** A listening gap or an input outage that came after the event with this ordinal. */
    record Downtime(long ordinal, long millis) {}

    private static final int BYTES = 96;
    static final int DOWNTIME_BYTES = 36;
    static final int QUEUE_BYTES = 56;

    private final @Nullable RunQueue[] queues;

    /** The steps that have runs, as a bit mask. */
    private int occupied;

    private int size;

    /** The downtimes that postpone open absences. There are almost always none. */
    List<Downtime> downtimes = List.of();

    /** Why and when a run last ended without a match, for explanations. A match clears the reason. */
    @Nullable
    String lastHaltReason;

    long lastHaltAt;

    Runs(int steps) {
        queues = new RunQueue[steps];
    }

    public int size() {
        return size;
    }

    void recordHalt(String reason, long time) {
        lastHaltReason = reason;
        lastHaltAt = time;
    }

    /** Returns whether some run must see the next event even if that fits no step. */
    boolean awaitsNextEvent() {
        for (int left = occupied; left != 0; left &= left - 1) {
            if (queue(Integer.numberOfTrailingZeros(left)).awaitsNextEvent) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean pinsKey() {
        return false;
    }

    int occupied() {
        return occupied;
    }

    RunQueue queue(int step) {
        RunQueue queue = queues[step];
        if (queue == null) {
            queue = new RunQueue();
            queues[step] = queue;
        }
        return queue;
    }

    void add(Run run) {
        queue(run.step()).add(run);
        occupied |= 1 << run.step();
        size++;
    }

    void remove(int step, int from, int to) {
        RunQueue queue = queue(step);
        queue.remove(from, to);
        size -= to - from;
        if (queue.size() == 0) {
            occupied &= ~(1 << step);
            queue.awaitsNextEvent = false;
        }
    }

    /** Adds the number of runs at each step to {@code counts}. */
    void countInto(int[] counts) {
        for (int step = 0; step < queues.length; step++) {
            RunQueue queue = queues[step];
            counts[step] += queue == null ? 0 : queue.size();
        }
    }

    /** Returns every run, in order of step and then of first event. */
    List<Run> list() {
        List<Run> all = new ArrayList<>(size);
        for (RunQueue queue : queues) {
            for (int i = 0; queue != null && i < queue.size(); i++) {
                all.add(queue.get(i));
            }
        }
        return all;
    }

    /** Returns the total downtime since the run's last event. */
    long downtimeSince(Run run) {
        return downtimes.stream()
                .filter(downtime -> downtime.ordinal() >= run.ordinal())
                .mapToLong(Downtime::millis)
                .sum();
    }

    @Override
    public void shift(long millis) {
        super.shift(millis);
        lastHaltAt += millis;
        nodes().forEach(node -> node.shift(millis));
    }

    /** Counts the nodes of the match buffer that the runs hold. It marks them in place, because memory may be short. */
    int countNodes() {
        int count = mark(true, node -> {});
        mark(false, node -> {});
        return count;
    }

    /** Adds the size of the queues, the nodes and their events to an account. */
    @Override
    public void weigh(MemoryEstimate.Account account) {
        // A queue that has been emptied is kept for the next run.
        account.add(BYTES
                + 4L * queues.length
                + (long) Math.max(1, Integer.bitCount(occupied)) * QUEUE_BYTES
                + (long) downtimes.size() * DOWNTIME_BYTES);
        if (size > 0) {
            mark(true, node -> {
                account.add(node.bytes());
                account.add(node.event());
            });
            mark(false, node -> {});
        }
    }

    private int mark(boolean counted, Consumer<Run> visit) {
        int marked = 0;
        for (Run run : list()) {
            for (Run node = run; node != null && node.counted != counted; node = (Run) node.previous()) {
                node.counted = counted;
                marked++;
                visit.accept(node);
            }
        }
        return marked;
    }

    /** Returns each node of the match buffer once, before the nodes that follow it. */
    private Set<Binding> nodes() {
        Set<Binding> nodes = new LinkedHashSet<>();
        Deque<Binding> unseen = new ArrayDeque<>();
        for (Run run : list()) {
            for (Binding node = run; node != null && !nodes.contains(node); node = node.previous()) {
                unseen.push(node);
            }
            nodes.addAll(unseen);
            unseen.clear();
        }
        return nodes;
    }

    @Override
    public void write(SnapshotWriter out) throws IOException {
        super.write(out);
        out.writeText(lastHaltReason);
        out.writeLong(lastHaltAt);
        Set<Binding> nodes = nodes();
        IdentityHashMap<Binding, Integer> numbers = new IdentityHashMap<>();
        nodes.forEach(node -> numbers.put(node, numbers.size()));
        out.writeAll(nodes, node -> {
            out.writeInt(numbers.getOrDefault(node.previous(), -1));
            out.writeEvent(node.event());
            out.writeLong(node.time());
            out.writeLong(node.ordinal());
            out.writeByte(node.step());
            UsedThreshold.write(out, node.thresholds());
        });
        out.writeAll(list(), run -> {
            out.writeInt(requireNonNull(numbers.get(run)));
            out.writeInt(run.edges);
            out.writeBoolean(run.fresh);
            out.writeBoolean(run.pending);
            out.writeBoolean(queue(run.step()).awaitsNextEvent);
        });
        out.writeAll(downtimes, downtime -> {
            out.writeLong(downtime.ordinal());
            out.writeLong(downtime.millis());
        });
    }

    @Override
    public void read(SnapshotReader in) throws IOException {
        super.read(in);
        lastHaltReason = in.readTextOrNull();
        lastHaltAt = in.readLong();
        readRuns(in);
    }

    /** Reads the runs and downtimes, which are all that a state of format 1 has. */
    public void readRuns(SnapshotReader in) throws IOException {
        List<Run> nodes = new ArrayList<>();
        in.readEach(() -> {
            int previous = in.readInt();
            nodes.add(Run.of(
                    in.readEvent(),
                    in.readLong(),
                    in.readLong(),
                    in.readByte(),
                    previous < 0 ? null : nodes.get(previous),
                    UsedThreshold.read(in)));
        });
        in.readEach(() -> {
            Run run = nodes.get(in.readInt());
            run.edges = in.readInt();
            run.fresh = in.readBoolean();
            run.pending = in.readBoolean();
            add(run);
            queue(run.step()).awaitsNextEvent = in.readBoolean();
        });
        downtimes = List.copyOf(in.readList(() -> new Downtime(in.readLong(), in.readLong())));
    }
}
