package io.meerkat.replication.testing;

import io.meerkat.model.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Simulated time, and everything that is due in it, on one thread. The same seed gives the same history. */
public final class World {
    /** What a right wall clock shows at time 0. */
    public static final long EPOCH = Times.parse("2026-01-05T10:00:00Z");

    private static final int MOST_TASKS_AT_ONE_TIME = 1_000_000;

    private record Task(long at, long order, Runnable work) implements Comparable<Task> {
        @Override
        public int compareTo(Task other) {
            return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
        }
    }

    private final PriorityQueue<Task> due = new PriorityQueue<>();
    private final SplittableRandom random;
    private final List<String> story = new ArrayList<>();
    private long now;
    private long order;
    private String running = "";

    public World(long seed) {
        random = new SplittableRandom(seed);
    }

    public long now() {
        return now;
    }

    public SplittableRandom random() {
        return random;
    }

    public void after(long millis, Runnable work) {
        due.add(new Task(now + millis, order++, work));
    }

    public void runFor(long millis) {
        runUntil(() -> false, millis);
    }

    /** Says whether the condition came true in time. It is asked every tenth of a second. */
    public boolean runUntil(BooleanSupplier condition, long patience) {
        for (long end = now + patience; !condition.getAsBoolean(); ) {
            if (now >= end) {
                return false;
            }
            runTo(Math.min(end, now + 100));
        }
        return true;
    }

    /** Notes something that a person replaying a failure will want to know. */
    public void tell(String what) {
        story.add(line(now, what));
    }

    public static String line(long at, String what) {
        return String.format(Locale.ROOT, "%7.3f %s", at / 1000.0, what);
    }

    /** The name of the process that ran last. */
    public String running() {
        return running;
    }

    void running(String process) {
        running = process;
    }

    public List<String> story() {
        return story;
    }

    private void runTo(long end) {
        for (int atOneTime = 0; !due.isEmpty() && due.element().at() <= end; ) {
            Task task = due.remove();
            atOneTime = task.at() > now ? 0 : atOneTime + 1;
            if (atOneTime > MOST_TASKS_AT_ONE_TIME) {
                throw new AssertionError("a worker spins at " + now + " ms");
            }
            now = task.at();
            task.work().run();
        }
        now = end;
    }
}
