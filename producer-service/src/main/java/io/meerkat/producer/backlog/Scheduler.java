package io.meerkat.producer.backlog;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiPredicate;

/**
 * When each task is to be looked at. Those that are not due wait among the timers. Those that are due stand in a queue for
 * each group, and the groups take turns, so that a flood from one rule delays no other. Not thread-safe.
 */
public final class Scheduler {
    private static final Comparator<Task> EARLIEST =
            Comparator.comparingLong((Task task) -> task.dueAt).thenComparing(Task.LANE_ORDER);

    /**
     * Tasks that share a turn.
     *
     * @param guarded they owe a {@code finally}
     */
    public record Group(String rule, String action, boolean guarded, Need need) {}

    /** What the tasks of a group are likely to need. */
    public enum Need {
        FIRST_CALL,
        /** A call of a run that has begun, which should not queue behind all those that have not. */
        NEXT_CALL,
        /** A call to a target that has been failing, which must leave room for the others. */
        CALL_IN_OVERTIME,
        /** They may only have to be ended or cancelled, which should not wait for room. */
        NO_CALL
    }

    private final NavigableSet<Task> timers = new TreeSet<>(EARLIEST);

    /** The group that was served longest ago comes first. */
    private final Map<Group, NavigableSet<Task>> queues = new LinkedHashMap<>();

    public void put(Task task, Group group, long dueAt) {
        remove(task);
        task.group = group;
        task.dueAt = dueAt;
        timers.add(task);
    }

    /** Moves a task that is due to the queue of another group, and says whether it was in a different one. */
    public boolean move(Task task, Group group) {
        boolean moves = !group.equals(task.group);
        if (moves) {
            put(task, group, task.dueAt);
        }
        return moves;
    }

    public void remove(Task task) {
        Group group = task.group;
        if (task.ready) {
            NavigableSet<Task> queue = requireNonNull(queues.get(group));
            queue.remove(task);
            if (queue.isEmpty()) {
                queues.remove(group);
            }
        } else if (group != null) {
            timers.remove(task);
        }
        task.group = null;
        task.ready = false;
    }

    /** Queues the tasks that are due, and returns how many milliseconds it is until the next one. */
    public long advanceTo(long now) {
        while (!timers.isEmpty() && timers.first().dueAt <= now) {
            Task task = requireNonNull(timers.pollFirst());
            task.ready = true;
            queues.computeIfAbsent(requireNonNull(task.group), unused -> new TreeSet<>(EARLIEST))
                    .add(task);
        }
        return timers.isEmpty() ? Long.MAX_VALUE : timers.first().dueAt - now;
    }

    public boolean hasQueued() {
        return !queues.isEmpty();
    }

    /**
     * Offers one task of each group in turn, and returns how many were taken. The taker either takes the task out of its
     * queue, or says no, and then that group is offered no more.
     */
    public int serve(int atMost, BiPredicate<Group, Task> taker) {
        Deque<Group> round = new ArrayDeque<>(queues.keySet());
        int taken = 0;
        while (taken < atMost && !round.isEmpty()) {
            Group group = round.remove();
            NavigableSet<Task> queue = queues.get(group);
            if (queue != null && taker.test(group, queue.first())) {
                taken++;
                NavigableSet<Task> rest = queues.remove(group);
                if (rest != null) {
                    queues.put(group, rest);
                    round.add(group);
                }
            }
        }
        return taken;
    }

    /** The tasks that are due and owe a {@code finally}, up to so many of each group. */
    public List<Task> queuedAndGuarded(int atMost) {
        return queues.entrySet().stream()
                .filter(queue -> queue.getKey().guarded())
                .flatMap(queue -> queue.getValue().stream().limit(atMost))
                .toList();
    }

    public void clear() {
        timers.clear();
        queues.clear();
    }
}
