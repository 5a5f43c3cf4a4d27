package io.meerkat.producer.acting;

import static java.util.Objects.requireNonNull;

import io.meerkat.messages.execution.Execution;
import io.meerkat.producer.backlog.Backlog;
import io.meerkat.producer.backlog.BacklogJournal;
import io.meerkat.producer.backlog.Scheduler;
import io.meerkat.producer.backlog.Task;
import java.util.function.UnaryOperator;

/** The loop that makes the calls: it takes in results, advances the executions that are due, commits, and calls. */
final class CallDispatcher {
    private static final long IDLE_MILLIS = 1_000;
    private static final long POLL_MILLIS = 250;
    private static final int MOVES_PER_STEP = 512;

    private final Backlog backlog;
    private final BacklogJournal journal;
    private final StateLock state;
    private final Scheduler schedule;
    private final Planner planner;
    private final Lifecycle lifecycle;
    private final FinallyWatchdog watchdog;
    private final Calls calls;
    private final ActionRecords records;
    private final ResultPublisher results;
    private final BurstDetector burst;
    private final ClockAdjuster clock;
    private final ReplicaRole role;

    // These are guarded by the state's lock.
    private long pause;
    private long servedAt;

    CallDispatcher(
            Backlog backlog,
            BacklogJournal journal,
            StateLock state,
            Scheduler schedule,
            Planner planner,
            Lifecycle lifecycle,
            Calls calls,
            ActionRecords records,
            ResultPublisher results,
            BurstDetector burst,
            ClockAdjuster clock,
            ReplicaRole role) {
        this.backlog = backlog;
        this.journal = journal;
        this.state = state;
        this.schedule = schedule;
        this.planner = planner;
        this.lifecycle = lifecycle;
        this.watchdog = new FinallyWatchdog(schedule, planner, lifecycle, calls, role);
        this.calls = calls;
        this.records = records;
        this.results = results;
        this.burst = burst;
        this.clock = clock;
        this.role = role;
    }

    /** One commit serves all the results and starts of a step, and runs while the starts are on their way to the peers. */
    long step(boolean following) {
        launch();
        boolean news = state.call(() -> {
            pause = IDLE_MILLIS;
            countServedTime();
            if (role.reviewExit()) {
                prepareExit();
            }
            lifecycle.collectResults();
            dispatch();
            within(watchdog.step());
            within(records.send(following));
            within(burst.isUnderWay() ? BurstDetector.GAP_MILLIS : results.publishComposites());
            return records.takeUncommitted() || calls.awaitsCommit();
        });
        if (news) {
            boolean onDisk = journal.commit();
            state.run(() -> calls.committed(onDisk));
            launch();
        }
        return state.call(() -> {
            within(results.publishOutcomes());
            within(schedule.advanceTo(clock.now()));
            within(
                    calls.count() > 0 || role.isStopping() || (schedule.hasQueued() && role.holdsLease())
                            ? POLL_MILLIS
                            : IDLE_MILLIS);
            return pause;
        });
    }

    /** Whether a producer that has begun to stop has nothing left to wait for. */
    boolean isDrained() {
        return state.call(() -> calls.count() == 0
                && (role.mayHandOver() || backlog.open().stream().noneMatch(this::wouldBeLeftOn)));
    }

    private boolean wouldBeLeftOn(Task task) {
        Execution execution = task.execution();
        if (execution.pin() == null || !planner.scriptOf(execution).isGuarded()) {
            return false;
        }
        Planner.Plan plan = planner.plan(task);
        if (execution.verdict() == null) {
            return requireNonNull(plan.script().definition()).interruptible()
                    && plan.script().mayHaveHadEffect();
        }
        if (execution.outcome() == null && (!(plan.move() instanceof Move.Conclude) || role.isAlone())) {
            return true;
        }
        Move.Start owed = plan.script().owed(plan.situation());
        return owed != null
                && (role.exit() == ScriptContext.Exit.NONE
                        || owed.at() <= plan.situation().now());
    }

    private void launch() {
        state.call(calls::takeReady).forEach(Runnable::run);
    }

    /** An execution that ends without a call frees its lane at once, so this goes round until nothing moves. */
    private void dispatch() {
        boolean sparing = burst.isUnderWay();
        for (int moves = 0; moves < MOVES_PER_STEP; ) {
            lifecycle.giveTurns();
            schedule.advanceTo(clock.now());
            int made = role.holdsLease()
                    ? schedule.serve(
                            MOVES_PER_STEP - moves,
                            (group, task) -> calls.hasRoom(group)
                                    && !(sparing && !group.guarded() && calls.isBusyWith(group))
                                    && lifecycle.advance(task))
                    : 0;
            if (made == 0) {
                return;
            }
            moves += made;
        }
        within(0);
    }

    private void prepareExit() {
        if (role.exit() == ScriptContext.Exit.IMMINENT) {
            calls.giveUpOnSteps();
        }
        lifecycle.review(UnaryOperator.identity());
    }

    /** A step comes every second at least, so a longer gap means that the process stood still. */
    private void countServedTime() {
        long now = role.elapsed();
        if (now > servedAt && role.isSiteServed()) {
            backlog.serve(Math.min(now - servedAt, 2 * IDLE_MILLIS));
        }
        servedAt = now;
    }

    private void within(long millis) {
        pause = Math.min(pause, millis);
    }
}
