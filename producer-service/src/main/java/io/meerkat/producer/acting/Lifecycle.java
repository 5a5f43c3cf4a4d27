package io.meerkat.producer.acting;

import static java.util.Objects.requireNonNull;

import io.meerkat.messages.Signal;
import io.meerkat.messages.execution.Attempt;
import io.meerkat.messages.execution.Cause;
import io.meerkat.messages.execution.Execution;
import io.meerkat.messages.execution.ExecutionStatus;
import io.meerkat.model.definition.ActionDefinition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Json;
import io.meerkat.producer.backlog.Arrival;
import io.meerkat.producer.backlog.Backlog;
import io.meerkat.producer.backlog.Cancels;
import io.meerkat.producer.backlog.Lanes;
import io.meerkat.producer.backlog.Locks;
import io.meerkat.producer.backlog.Notice;
import io.meerkat.producer.backlog.Scheduler;
import io.meerkat.producer.backlog.Task;
import io.meerkat.producer.backlog.TaskState;
import io.meerkat.producer.backlog.Timing;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An execution's life, from its match to its outcome. The methods come in that order.
 *
 * <ol>
 *   <li>{@link #admit} makes an execution of each action that a FINAL names, and puts it in the lane of its rule and key.
 *   <li>{@link #giveTurns} schedules those that no earlier action of their key holds up.
 *   <li>{@link #advance}, at the holder of the lease, makes the move that the execution's {@link Script} asks for. A first step also needs the action's lock, and room in its limit.
 *   <li>{@link #start} records an attempt. {@link Calls} makes the call once that is on the disk and known to the peers.
 *   <li>{@link #collectResults} records the answer, and the execution is advanced again.
 *   <li>{@link #make} ends the steps, and at last gives the outcome.
 *   <li>{@link #merge} takes in each of these facts, at every replica alike. It reports the outcome, adds the fallback, and
 *       closes the execution once nothing is owed. {@link Archiver} then moves it to the history.
 * </ol>
 *
 * Not thread-safe: all of it runs under the {@link StateLock}.
 */
final class Lifecycle {
    private static final long POLL_MILLIS = 250;
    private static final long PROPOSE_AGAIN_MILLIS = 3_000;

    /** What an execution needs in order to be run, which only its FINAL can give. */
    private record Opening(String event, long place, Set<Notice> notices, long servedAtArrival) {}

    private final Backlog backlog;
    private final Lanes lanes;
    private final Locks locks;
    private final RunLimits limits;
    private final Scheduler schedule;
    private final Planner planner;
    private final Calls calls;
    private final ActionRecords records;
    private final Reports reports;
    private final ClockAdjuster clock;
    private final ReplicaRole role;

    Lifecycle(
            Backlog backlog,
            Lanes lanes,
            Scheduler schedule,
            Planner planner,
            Calls calls,
            ActionRecords records,
            Reports reports,
            ClockAdjuster clock,
            ReplicaRole role) {
        this.backlog = backlog;
        this.lanes = lanes;
        this.locks = new Locks(backlog, planner::lockEngagedBy);
        this.limits = new RunLimits(backlog, clock);
        this.schedule = schedule;
        this.planner = planner;
        this.calls = calls;
        this.records = records;
        this.reports = reports;
        this.clock = clock;
        this.role = role;
    }

    /** {@code cleared} says that the clear of its alarm has been read already. */
    void admit(Arrival arrival, boolean cleared) {
        Cause cause = arrival.cause();
        if (cause.state() == CompositeEvent.State.CLEARED) {
            endAlarm(arrival);
        }
        Set<Notice> notices = EnumSet.noneOf(Notice.class);
        if (cause.announcesAlarm() && (cleared || arrival.backdated())) {
            notices.add(cleared ? Notice.ALARM_CLEARED : Notice.BACKDATED);
        }
        if (cause.manual() != null) {
            // Whoever asked is watching, and would not expect a call minutes after it was seen to fail.
            notices.add(Notice.NOT_OWED);
        }
        backlog.cancels().covering(cause).ifPresent(cancel -> notices.add(Notice.of(cancel.reason())));
        List<String> actions = arrival.actions();
        for (int i = 0; i < actions.size(); i++) {
            int earlier = Collections.frequency(actions.subList(0, i), actions.get(i));
            merge(
                    Execution.of(cause, actions.get(i), earlier),
                    new Opening(
                            arrival.event(),
                            backlog.nextNumber(),
                            notices.isEmpty() ? Set.of() : notices,
                            arrival.served()));
        }
    }

    /** Tells the executions for an alarm that it has cleared. */
    void endAlarm(Arrival clear) {
        for (Task task : lanes.ofAlarmEndedBy(clear.cause())) {
            notify(task, Notice.ALARM_CLEARED);
            if (!clear.actions().isEmpty()) {
                notify(task, Notice.CLEAR_HAS_ACTIONS);
            }
        }
    }

    void cancel(Signal.Cancel cancel) {
        if (backlog.add(cancel)) {
            backlog.open().stream()
                    .filter(task -> Cancels.covers(cancel, task.execution().cause()))
                    .toList()
                    .forEach(task -> notify(task, Notice.of(cancel.reason())));
        }
    }

    void giveTurns() {
        lanes.giveTurns(this::lookAt);
        locks.giveTurns(this::lookAt);
    }

    /** The run that holds the lock which this task needs for its first step. */
    Optional<Task> lockedOutBy(Planner.Plan plan) {
        String lock = plan.script().lock();
        return lock != null && isFirstStep(plan.move()) ? locks.holderBefore(plan.task(), lock) : Optional.empty();
    }

    /** Makes the task's next move, or schedules it for when that is due. Returns false if it must stay in its queue. */
    boolean advance(Task task) {
        if (calls.has(task.id())) {
            schedule.remove(task);
            return true;
        }
        planner.excuseTimeInQueue(task);
        Planner.Plan plan = planner.plan(task);
        Move move = plan.move();
        long now = clock.now();
        if (!task.hasTurn() || !isFirstStep(move) || move.at() > now) {
            locks.stopWaiting(task);
        }
        if (!task.hasTurn() && !(move instanceof Move.Conclude end && end.status() == ExecutionStatus.CANCELLED)) {
            schedule.remove(task);
        } else if (move instanceof Move.Interrupt interrupt
                && move.at() > now
                && role.mayStillReport(interrupt.attempt().replica())) {
            postpone(task, now + POLL_MILLIS);
        } else if (move instanceof Move.Rest || (move.at() > now && !(move instanceof Move.Interrupt))) {
            postpone(task, Math.max(move.at(), now + 1));
        } else if (move instanceof Move.Start || move instanceof Move.Begin) {
            return startIfAllowed(plan);
        } else if (role.mayAct()) {
            make(plan.script(), move);
        } else {
            return false;
        }
        return true;
    }

    private boolean startIfAllowed(Planner.Plan plan) {
        Task task = plan.task();
        if (isHeldUp(task)) {
            return true;
        }
        boolean mayAct = role.mayAct();
        if (isFirstStep(plan.move())) {
            Optional<String> refusal = limits.refusal(plan.script());
            if (refusal.isPresent()) {
                if (mayAct) {
                    locks.stopWaiting(task);
                    make(plan.script(), plan.script().refuse(clock.now(), refusal.get()));
                }
                return mayAct;
            }
            String lock = plan.script().lock();
            if (lock != null && !locks.mayTake(task, lock)) {
                planner.queueForRoom(task);
                schedule.put(
                        task,
                        groupOf(task, Scheduler.Need.NO_CALL),
                        plan.script().restsUntil(plan.situation()));
                return true;
            }
        }
        if (!(plan.move() instanceof Move.Start start)) {
            boolean begins = mayAct && !role.isStopping();
            if (begins) {
                make(plan.script(), plan.move());
            }
            return begins;
        }
        if (plan.script().needsDisk(start) && role.hasNoDisk()) {
            postpone(task, clock.now() + 4 * POLL_MILLIS);
            return true;
        }
        Scheduler.Group group = callerOf(task);
        if (!calls.hasRoom(group)) {
            planner.queueForRoom(task);
            return schedule.move(task, group);
        }
        // A first start travels with the lease's renewal, so that an idle site pays for one round trip and not two.
        // Only
        // the first does: starts that are withdrawn and made again would lengthen the stream that is holding them up.
        boolean allowed = (mayAct || task.execution().attempts().isEmpty()) && !role.isCutOff();
        if (role.isStopping() && start.round() == null) {
            schedule.remove(task);
        } else if (allowed) {
            start(plan, start, false);
        } else {
            return false;
        }
        return true;
    }

    private static boolean isFirstStep(Move move) {
        return move instanceof Move.Begin
                || (move instanceof Move.Start start && start.step() == 0 && start.round() == null);
    }

    /** If another action of the key is in the way, has the task wait for that. */
    boolean isHeldUp(Task task) {
        if (!lanes.isHeldUp(task)) {
            return false;
        }
        locks.stopWaiting(task);
        if (task.isAside()) {
            postpone(task, clock.now() + POLL_MILLIS);
        } else {
            lanes.takeTurnBack(task);
            schedule.remove(task);
        }
        return true;
    }

    /** With {@code solo}, the call is made without the lease or the stream. */
    void start(Planner.Plan plan, Move.Start start, boolean solo) {
        Script script = plan.script();
        Execution execution = pinned(script);
        List<Attempt> earlier = execution.attempts();
        var attempt = new Attempt(
                earlier.isEmpty() ? 0 : earlier.get(earlier.size() - 1).number() + 1,
                role.id(),
                role.name(),
                start.step(),
                start.round(),
                clock.now(),
                start.call().timeout().toMillis(),
                start.round() != null
                        || requireNonNull(script.definition()).delivery() == ActionDefinition.Delivery.AT_LEAST_ONCE,
                start.overtime(),
                null);
        calls.add(new Calls.Flight(
                execution,
                attempt,
                start.call(),
                plan.task().event(),
                callerOf(plan.task()),
                solo,
                script.needsDisk(start),
                role.elapsed()));
        record(execution.with(attempt));
    }

    /** Records the results that have come, and advances their executions ahead of the backlog. */
    void collectResults() {
        for (Execution result : calls.takeResults()) {
            Task task = record(result);
            if (task.isOpen()) {
                // It was kept open for this call, even if the result is no news.
                replan(task);
            }
            if (task.isOpen() && role.holdsLease()) {
                advance(task);
            }
        }
    }

    /** Makes any move other than a start or a rest. */
    void make(Script script, Move move) {
        Execution execution = script.execution();
        if (move instanceof Move.Begin) {
            record(pinned(script));
        } else if (move instanceof Move.Interrupt interrupt) {
            String reason = "its producer stopped or was cut off before it had recorded the answer";
            record(execution.with(interrupt
                    .attempt()
                    .end(new Attempt.Ending(clock.now(), Attempt.Result.INTERRUPTED, 0, reason, 0))));
        } else if (move instanceof Move.Close close) {
            record(execution.withVerdict(ruling(close.status(), close.reason(), null)));
        } else if (move instanceof Move.Conclude end) {
            Execution.Ruling outcome = ruling(end.status(), end.reason(), script.fallback(end.status()));
            if (role.isAlone()) {
                record(execution.withOutcome(outcome));
            } else {
                records.propose(execution.id(), outcome);
                postpone(requireNonNull(backlog.find(execution.id())), clock.now() + PROPOSE_AGAIN_MILLIS);
            }
        }
    }

    /** Takes in an ACTION record from the stream. It may have overtaken its FINAL, and then waits for that. */
    void read(Execution record) {
        records.readBack(record, merge(record, null).execution());
        calls.readBack(record);
    }

    /** Takes in what this replica knew before its state was replaced. {@code event} is null if that had no work left. */
    void keep(Execution execution, @Nullable TaskState work, @Nullable String event) {
        merge(
                execution,
                work == null || event == null
                        ? null
                        : new Opening(event, backlog.nextNumber(), work.notices(), backlog.served()));
    }

    /** Takes in something that this replica has done or decided. */
    Task record(Execution news) {
        Task task = merge(news, null);
        records.publish(
                task.execution(),
                role.isAlone() && planner.scriptOf(task.execution()).mustNotBeForgotten());
        return task;
    }

    private Task merge(Execution news, @Nullable Opening opening) {
        Task known = backlog.find(news.id());
        Execution before = known == null ? null : known.execution();
        Execution merged = before == null ? news : before.merge(news);
        if (known != null && merged.equals(before) && opening == null) {
            return known;
        }
        Task task = known == null ? backlog.add(merged, clock.now()) : known;
        if (known != null && !merged.equals(before)) {
            backlog.update(task, merged, clock.now());
        }
        if (merged.pin() != null) {
            limits.count(planner.scriptOf(merged));
        }
        boolean concluded = merged.outcome() != null && (before == null || before.outcome() == null);
        if (concluded) {
            reports.tellOutcome(merged, task.isOpen());
        }
        boolean opens = opening != null && !task.isOpen();
        if (opening != null && opens) {
            backlog.open(
                    task,
                    new TaskState(
                            opening.place(), clock.arrive(merged), opening.notices(), opening.servedAtArrival(), null),
                    opening.event());
            lanes.join(task);
        }
        if (!task.isOpen()) {
            locks.update(task);
            backlog.setStatus(task, planner.scriptOf(merged).finalStatus());
            return task;
        }
        Script script = planner.scriptOf(merged);
        Script was = opens || before == null ? null : planner.scriptOf(before);
        if (script.hasStarted()
                && (was == null || !was.hasStarted() || (script.staysEngaged() && !was.staysEngaged()))) {
            overtake(task);
        }
        if (concluded || opens) {
            addFallbackOf(task);
        }
        replan(task);
        return task;
    }

    /** The task has started, so earlier tasks of its key stop their retries, and later ones must not pile up behind its lock. */
    private void overtake(Task task) {
        Execution later = task.execution();
        if (planner.scriptOf(later).lock() != null) {
            lanes.after(task).stream()
                    .filter(next -> next.execution().action().equals(later.action()))
                    .forEach(next -> notify(next, Notice.PILED_UP));
        }
        for (Task earlier : lanes.before(task)) {
            // An earlier run's pump may still be on, so it gives its lock up only to a run that has taken that.
            if (earlier.execution().verdict() != null
                    && earlier.execution().action().equals(later.action())
                    && (planner.scriptOf(later).staysEngaged()
                            || planner.lockEngagedBy(earlier.execution()).isEmpty())) {
                notify(earlier, Notice.RUN_AGAIN);
            }
            if (later.cause().changesAlarm()
                    && !later.cause()
                            .compositeId()
                            .equals(earlier.execution().cause().compositeId())) {
                notify(earlier, Notice.OVERTAKEN);
            }
        }
    }

    private void addFallbackOf(Task task) {
        Execution fallback = task.execution().fallback();
        if (fallback != null) {
            TaskState work = task.work();
            // A fallback for an action that made no call has the same cause, so the time that the action spent queued
            // does not count against it either.
            long excused =
                    task.execution().made().isEmpty() ? planner.waitsOf(task).behindOthers() : 0;
            Set<Notice> notices =
                    work.notices().stream().filter(Notice::isInherited).collect(Collectors.toCollection(TreeSet::new));
            if (planner.scriptOf(task.execution()).mayHaveLeftSomethingOn()) {
                notices.add(Notice.CLEANS_UP);
            }
            merge(fallback, new Opening(task.event(), work.place(), notices, backlog.served() - excused));
        }
    }

    private void notify(Task task, Notice notice) {
        if (task.isOpen() && !task.work().notices().contains(notice)) {
            backlog.setWork(task, task.work().with(notice));
            replan(task);
        }
    }

    /** Closes an open task that has changed if it has no work left, and otherwise has it looked at. */
    private void replan(Task task) {
        Execution execution = task.execution();
        Script script = planner.scriptOf(execution);
        if (!script.hasWorkLeft(task.work().notices()) && !calls.has(task.id())) {
            schedule.remove(task);
            lanes.leave(task);
            backlog.close(task);
            locks.update(task);
            backlog.setStatus(task, script.finalStatus());
            return;
        }
        TaskState work = task.work().timed(clock.follow(task.work().timing(), execution));
        backlog.setWork(task, execution.hasBegun() && work.waits() == null ? work.after(planner.waitsOf(task)) : work);
        locks.update(task);
        boolean overtime = false;
        if (execution.hasBegun()) {
            overtime = isInOvertime(task);
            lanes.update(task, overtime || execution.outcome() != null);
        }
        backlog.setStatus(task, overtime ? ExecutionStatus.RETRYING : script.finalStatus());
        if (calls.has(task.id())) {
            schedule.remove(task);
        } else if (task.hasTurn() || mayBeUnwanted(task)) {
            lookAt(task);
        }
    }

    private boolean isInOvertime(Task task) {
        Attempt last = task.execution().last();
        if (last == null || last.ending() == null) {
            return last != null && last.overtime() != null;
        }
        if (last.endedAs(Attempt.Result.SUCCEEDED) && task.execution().outcome() == null) {
            return false;
        }
        Planner.Plan plan = planner.plan(task);
        return plan.script().next(plan.situation()) instanceof Move.Start start && start.overtime() != null;
    }

    /** Puts every open task in its lane, after a start or a SYNC. */
    void restore() {
        lanes.clear();
        schedule.clear();
        List<Task> open = backlog.tasks().values().stream().filter(Task::isOpen).toList();
        open.forEach(lanes::join);
        locks.restore();
        open.forEach(this::replan);
    }

    /** Has every open task looked at afresh, with its times changed like this. */
    void review(UnaryOperator<Timing> change) {
        for (Task task : List.copyOf(backlog.open())) {
            backlog.setWork(task, task.work().timed(change.apply(task.work().timing())));
            replan(task);
        }
    }

    /** Only a task that is sure to need a call queues for room without being looked at first. */
    void postpone(Task task, long until) {
        boolean needsCall = !task.execution().hasBegun() && !mayBeUnwanted(task);
        schedule.put(task, groupOf(task, needsCall ? Scheduler.Need.FIRST_CALL : Scheduler.Need.NO_CALL), until);
    }

    private static boolean mayBeUnwanted(Task task) {
        return !task.work().notices().isEmpty() || task.execution().cancelled() != null;
    }

    private void lookAt(Task task) {
        postpone(task, clock.now());
    }

    Scheduler.Group callerOf(Task task) {
        Scheduler.Need next = task.isAside() ? Scheduler.Need.CALL_IN_OVERTIME : Scheduler.Need.NEXT_CALL;
        return groupOf(task, task.execution().hasBegun() ? next : Scheduler.Need.FIRST_CALL);
    }

    private Scheduler.Group groupOf(Task task, Scheduler.Need need) {
        Execution execution = task.execution();
        return new Scheduler.Group(
                execution.cause().rule(),
                execution.action(),
                execution.pin() != null && planner.scriptOf(execution).isGuarded(),
                need);
    }

    /** The execution with a copy of its action's definition, which it keeps even if the action is changed. */
    private Execution pinned(Script script) {
        Execution execution = script.execution();
        ActionDefinition definition = requireNonNull(script.definition());
        return execution.pin() != null || definition.isOneCall()
                ? execution
                : execution.with(new Execution.Pin(clock.now(), role.id(), Json.write(definition.document())));
    }

    private Execution.Ruling ruling(ExecutionStatus status, @Nullable String reason, @Nullable String fallback) {
        return new Execution.Ruling(clock.now(), role.id(), status, reason, fallback);
    }
}
