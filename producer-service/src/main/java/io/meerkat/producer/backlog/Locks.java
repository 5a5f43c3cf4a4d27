package io.meerkat.producer.backlog;

import io.meerkat.messages.execution.Attempt;
import io.meerkat.messages.execution.Execution;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which tasks hold each lock, and which wait for it. Holding follows from an execution's facts, so every replica knows
 * the holders, and nothing of this is stored. Not thread-safe.
 */
public final class Locks {
    private static final class Lock {
        final String name;

        /** More than one only if a run passes its own failing {@code finally}, or after a start that crossed a takeover. */
        final List<Task> holders = new ArrayList<>(1);

        final NavigableSet<Task> waiters = new TreeSet<>(Task.LANE_ORDER);

        Lock(String name) {
            this.name = name;
        }
    }

    private final Backlog backlog;
    private final Function<Execution, Optional<String>> engaged;
    private final Map<String, Lock> locks = new HashMap<>();
    private final Map<String, Lock> held = new HashMap<>();
    private final Map<Task, Lock> awaited = new HashMap<>();
    private final Set<Lock> changed = new LinkedHashSet<>();

    /** {@code engaged} gives the lock of an execution whose steps have begun to use it. */
    public Locks(Backlog backlog, Function<Execution, Optional<String>> engaged) {
        this.backlog = backlog;
        this.engaged = engaged;
    }

    /** Takes account of a task after each change of it. */
    public void update(Task task) {
        if (!task.isOpen()) {
            stopWaiting(task);
        }
        // Only an execution with a pinned definition can have a lock, and this spares all others the work.
        if (task.execution.pin() != null) {
            boolean underWay = task.isOpen() || task.execution.outcome() == null;
            hold(task, underWay ? engaged.apply(task.execution).orElse(null) : null);
        }
    }

    /** Finds the holders afresh among the backlog's tasks, after a start or a SYNC. */
    public void restore() {
        Stream.of(locks, held, awaited).forEach(Map::clear);
        changed.clear();
        backlog.tasks().values().forEach(this::update);
    }

    /** {@code name} is the lock that the task now holds, if any. */
    private void hold(Task task, @Nullable String name) {
        Lock before = held.remove(task.id());
        if (before != null) {
            before.holders.removeIf(holder -> holder.id().equals(task.id()));
            changed.add(before);
        }
        if (name != null) {
            stopWaiting(task);
            Lock lock = locks.computeIfAbsent(name, Lock::new);
            lock.holders.add(task);
            held.put(task.id(), lock);
        }
    }

    /** Whether the task may make its first step now. If not, it waits, and {@link #giveTurns} will tell of it. */
    public boolean mayTake(Task task, String name) {
        Lock lock = locks.get(name);
        if (lock == null) {
            return true;
        }
        // A run that a peer has started may still be parked here. With nothing parked, it will never be let in.
        lock.holders.stream()
                .filter(holder -> !holder.isOpen()
                        && !backlog.overflow().has(holder.execution.cause().rule()))
                .toList()
                .forEach(holder -> hold(holder, null));
        boolean free = lock.holders.isEmpty()
                ? lock.waiters.lower(task) == null
                : holderBefore(task, name).isEmpty();
        if (!free && !lock.equals(awaited.get(task))) {
            stopWaiting(task);
            lock.waiters.add(task);
            awaited.put(task, lock);
        }
        return free;
    }

    /** A holder that the task would have to wait for. */
    public Optional<Task> holderBefore(Task task, String name) {
        return Stream.ofNullable(locks.get(name))
                .flatMap(lock -> lock.holders.stream())
                .filter(holder -> !holder.equals(task) && !givesWay(holder, task))
                .findFirst();
    }

    public void stopWaiting(Task task) {
        Lock lock = awaited.remove(task);
        if (lock != null) {
            lock.waiters.remove(task);
            changed.add(lock);
        }
    }

    /** Tells of the waiting tasks that may now get their lock. The oldest comes first. */
    public void giveTurns(Consumer<Task> listener) {
        for (Lock lock : changed) {
            if (!lock.holders.isEmpty()) {
                lock.holders.stream().filter(awaited::containsKey).forEach(listener);
            } else if (!lock.waiters.isEmpty()) {
                listener.accept(lock.waiters.first());
            } else {
                locks.remove(lock.name, lock);
            }
        }
        changed.clear();
    }

    private boolean givesWay(Task holder, Task task) {
        Execution holding = holder.execution;
        if (holding.outcome() != null) {
            // Only its finally is left. The same run again switches the same device, and ends with the same finally.
            return holding.action().equals(task.execution.action())
                    && holding.cause().lane().equals(task.execution.cause().lane());
        }
        // Of two holders that both have to repeat their first call, the older goes first.
        return held.containsKey(task.id()) && Task.LANE_ORDER.compare(task, holder) < 0 && isAtFirstCall(holding);
    }

    private static boolean isAtFirstCall(Execution execution) {
        List<Attempt> made = execution.made();
        return execution.verdict() == null
                && !made.isEmpty()
                && made.stream()
                        .allMatch(one ->
                                one.step() == 0 && one.ending() != null && !one.endedAs(Attempt.Result.SUCCEEDED));
    }
}
