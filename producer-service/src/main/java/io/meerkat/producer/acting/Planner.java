package io.meerkat.producer.acting;

import io.meerkat.messages.execution.Attempt;
import io.meerkat.messages.execution.Execution;
import io.meerkat.producer.backlog.Backlog;
import io.meerkat.producer.backlog.Lanes;
import io.meerkat.producer.backlog.Notice;
import io.meerkat.producer.backlog.Task;
import io.meerkat.producer.backlog.TaskState;
import io.meerkat.producer.backlog.Timing;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.WeakHashMap;

/** Gathers what a task's {@link Script} needs to know, and asks it for the next move. Not thread-safe. */
final class Planner {
    /**
     * How long to wait for an action that is not defined, since the definitions may just be behind in the log. The
     * limit matters when the decider counts in another epoch, so that positions cannot be compared.
     */
    private static final long UNDEFINED_GRACE_MILLIS = 3_000;

    private static final long LOOK_AGAIN_MILLIS = 100;
    private static final long UNREADABLE_MILLIS = 60_000;

    /** What a task needs next. */
    record Plan(Task task, Script script, ScriptContext situation, Move move) {}

    private final Backlog backlog;
    private final Lanes lanes;
    private final Scripts scripts;
    private final ClockAdjuster clock;
    private final ReplicaRole role;
    private final Map<Task, Long> queuedAt = new WeakHashMap<>();

    Planner(Backlog backlog, Lanes lanes, Scripts scripts, ClockAdjuster clock, ReplicaRole role) {
        this.backlog = backlog;
        this.lanes = lanes;
        this.scripts = scripts;
        this.clock = clock;
        this.role = role;
    }

    Script scriptOf(Execution execution) {
        return scripts.of(execution);
    }

    /** The lock of the execution's action, once its steps have begun to use it. */
    Optional<String> lockEngagedBy(Execution execution) {
        Script script = scriptOf(execution);
        return script.engagedSince().isPresent() ? Optional.ofNullable(script.lock()) : Optional.empty();
    }

    Plan plan(Task task) {
        backlog.setWork(task, task.work().timed(clock.correct(task.work().timing())));
        Execution execution = task.execution();
        // Asked first, so that a definition that arrives between the two questions is not overlooked.
        boolean viewIsCurrent = scripts.hasRead(execution.cause());
        Script script = scripts.of(execution);
        ScriptContext situation = situationOf(task);
        Move move = script.next(situation);
        long now = situation.now();
        if (script.definition() == null && execution.pin() != null) {
            move = new Move.Rest(now + UNREADABLE_MILLIS);
        } else if (script.definition() == null && !viewIsCurrent && now < situation.sureAt() + UNDEFINED_GRACE_MILLIS) {
            move = new Move.Rest(now + LOOK_AGAIN_MILLIS);
        } else if (situation.movedAt() > now && move.at() > situation.sureAt()) {
            // It counts from a time in the future, which will be corrected once the clock is sure.
            move = new Move.Rest(situation.sureAt());
        }
        return new Plan(task, script, situation, move);
    }

    /** Whether the execution would ask for the same call if this attempt had not been announced. */
    boolean stillWants(Task task, Attempt attempt) {
        Execution known = task.execution();
        if (!known.made().stream()
                .filter(one -> one.number() >= attempt.number())
                .toList()
                .equals(List.of(attempt))) {
            return false;
        }
        Script script = scripts.of(known.with(attempt.end(new Attempt.Ending(0, Attempt.Result.WITHDRAWN, 0, "", 0))));
        ScriptContext situation = situationOf(task).withPausesOver();
        Move move = script.next(situation);
        if (move instanceof Move.Conclude && attempt.round() != null) {
            move = script.owed(situation);
        }
        return move instanceof Move.Start start
                && start.step() == attempt.step()
                && Objects.equals(start.round(), attempt.round());
    }

    /** A task that has started before is due, but there is no room for its call, or its lock is taken. */
    void queueForRoom(Task task) {
        if (task.work().waits() != null) {
            queuedAt.put(task, backlog.served());
        }
    }

    void excuseTimeInQueue(Task task) {
        Long since = queuedAt.remove(task);
        TaskState.Waits waits = task.work().waits();
        if (since != null && waits != null) {
            backlog.setWork(
                    task,
                    task.work()
                            .after(new TaskState.Waits(
                                    waits.behindOthers() + backlog.served() - since, waits.behindOwnAction())));
        }
    }

    /** How long it has waited so far for other keys and other actions, and for its own action. */
    TaskState.Waits waitsOf(Task task) {
        TaskState work = task.work();
        if (work.waits() != null) {
            return work.waits();
        }
        long own = lanes.timeBehindOwnAction(task);
        return new TaskState.Waits(Math.max(0, backlog.served() - work.servedAtArrival() - own), own);
    }

    private ScriptContext situationOf(Task task) {
        Timing timing = task.work().timing();
        TaskState.Waits waits = waitsOf(task);
        return new ScriptContext(
                clock.now(),
                timing.caused().at(),
                timing.moved().at(),
                clock.sureAt(timing),
                task.work().notices().contains(Notice.PILED_UP) ? 0 : waits.behindOthers(),
                waits.behindOwnAction(),
                task.isBehindOwed(),
                task.work().notices(),
                role.exit(),
                clock.now() - role.stoppingFor());
    }
}
