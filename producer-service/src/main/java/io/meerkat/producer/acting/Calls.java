package io.meerkat.producer.acting;

import io.meerkat.connectors.core.Caller;
import io.meerkat.host.Worker;
import io.meerkat.messages.Message;
import io.meerkat.messages.execution.Attempt;
import io.meerkat.messages.execution.Attempt.Result;
import io.meerkat.messages.execution.Execution;
import io.meerkat.model.definition.Call;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Json;
import io.meerkat.producer.backlog.Backlog;
import io.meerkat.producer.backlog.Scheduler;
import io.meerkat.producer.backlog.Task;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * This process's attempts, from their announcement to their results. A call is made only once its start is on the disk
 * and has come back through the stream, so that every replica which could take over will know of it. Not thread-safe.
 */
final class Calls {
    /**
     * One attempt at a call.
     *
     * @param solo it is made without the lease, and without waiting for its start to be read back
     * @param needsDisk it must not be made unless its start is on the disk
     * @param since when it was announced, in the host's elapsed time
     */
    record Flight(
            Execution execution,
            Attempt attempt,
            Call call,
            String event,
            Scheduler.Group group,
            boolean solo,
            boolean needsDisk,
            long since) {}

    private static final class Progress {
        final Flight flight;
        boolean committed;
        boolean readBack;

        Progress(Flight flight) {
            this.flight = flight;
        }
    }

    private record Ended(Progress progress, Result result, int status, String reason, long retryAfterMillis) {}

    /** The calls of one action that share a limit. */
    private record Share(String action, boolean guarded) {}

    private final Backlog backlog;
    private final Planner planner;
    private final ClockAdjuster clock;
    private final ReplicaRole role;
    private final Caller caller;
    private final Worker worker;
    private final ExecutionSettings settings;
    private final Map<String, Progress> flights = new LinkedHashMap<>();
    private final List<Progress> announced = new ArrayList<>();
    private final Map<Share, Integer> byShare = new HashMap<>();
    private final Map<Scheduler.Group, Integer> byGroup = new HashMap<>();

    /** The calls that have ended. This is the only field that other threads touch. */
    private final Queue<Ended> ended = new ConcurrentLinkedQueue<>();

    Calls(
            Backlog backlog,
            Planner planner,
            ClockAdjuster clock,
            ReplicaRole role,
            Caller caller,
            Worker worker,
            ExecutionSettings settings) {
        this.backlog = backlog;
        this.planner = planner;
        this.clock = clock;
        this.role = role;
        this.caller = caller;
        this.worker = worker;
        this.settings = settings;
    }

    boolean has(String id) {
        return flights.containsKey(id);
    }

    int count() {
        return flights.size();
    }

    /**
     * Whether the limits allow another call of this group. An action that already has calls under way may not take the
     * last eighth of a limit, so a target that hangs leaves room for others. A {@code finally} is limited only by its
     * own share.
     */
    boolean hasRoom(Scheduler.Group group) {
        if (group.need() == Scheduler.Need.NO_CALL) {
            return true;
        }
        int ofAction = byShare.getOrDefault(shareOf(group), 0);
        int share = settings.maxCallsPerAction();
        int limit = group.need() == Scheduler.Need.CALL_IN_OVERTIME
                ? (share + 1) / 2
                : byGroup.containsKey(group) ? share - share / 8 : share;
        int all = settings.maxCalls();
        return ofAction < limit && (group.guarded() || count() < (ofAction > 0 ? all - all / 8 : all));
    }

    boolean isBusyWith(Scheduler.Group group) {
        return byGroup.containsKey(group);
    }

    void add(Flight flight) {
        var progress = new Progress(flight);
        flights.put(flight.execution().id(), progress);
        announced.add(progress);
        tally(flight.group(), 1);
    }

    void readBack(Execution record) {
        Progress progress = flights.get(record.id());
        if (progress != null && record.attempts().stream().anyMatch(progress.flight.attempt()::sameAs)) {
            progress.readBack = true;
        }
    }

    /**
     * Tells that the announced calls have been committed, or that the commit failed. In that case, only those that need
     * no disk go ahead.
     */
    void committed(boolean onDisk) {
        announced.forEach(progress -> progress.committed |= onDisk || !progress.flight.needsDisk());
    }

    boolean awaitsCommit() {
        return announced.stream().anyMatch(progress -> !progress.committed);
    }

    /** Withdraws the calls that are of no more use, and returns those that are ready, to be run outside the lock. */
    List<Runnable> takeReady() {
        List<Runnable> ready = new ArrayList<>();
        announced.removeIf(progress -> {
            Flight flight = progress.flight;
            boolean recorded = progress.committed && (flight.solo() || progress.readBack || role.isAlone());
            String obstacle = obstacle(flight, recorded);
            if (obstacle != null) {
                end(new Ended(progress, Result.WITHDRAWN, 0, "not sent, because " + obstacle, 0));
                return true;
            }
            return recorded && (flight.solo() || role.mayAct()) && ready.add(() -> send(progress));
        });
        return ready;
    }

    /** Stops waiting for the steps that a {@code finally} is to follow, because the process is about to end. */
    void giveUpOnSteps() {
        for (Progress progress : flights.values()) {
            Flight flight = progress.flight;
            if (flight.attempt().round() == null
                    && !announced.contains(progress)
                    && planner.scriptOf(flight.execution().with(flight.attempt()))
                            .isGuarded()) {
                end(new Ended(progress, Result.UNANSWERED, 0, "its producer was stopped before the answer came", 0));
            }
        }
    }

    /** The executions whose calls have ended, each with its result. */
    List<Execution> takeResults() {
        List<Execution> results = new ArrayList<>();
        for (Ended next; (next = ended.poll()) != null; ) {
            Flight flight = next.progress().flight;
            if (flights.remove(flight.execution().id(), next.progress())) {
                tally(flight.group(), -1);
                var ending = new Attempt.Ending(
                        clock.now(), next.result(), next.status(), next.reason(), next.retryAfterMillis());
                results.add(flight.execution().with(flight.attempt().end(ending)));
            }
        }
        return results;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A caller's result never fails.
    private void send(Progress progress) {
        Flight flight = progress.flight;
        CompositeEvent event =
                Json.MAPPER.readValue(flight.event(), Message.Composite.class).event();
        caller.call(flight.call(), event, flight.execution().idempotencyKey(flight.attempt()))
                .thenAccept(result -> end(new Ended(
                        progress,
                        Result.valueOf(result.verdict().name()),
                        result.status(),
                        result.reason(),
                        result.retryAfterMillis())));
    }

    private void end(Ended how) {
        ended.add(how);
        worker.wake();
    }

    private @Nullable String obstacle(Flight flight, boolean recorded) {
        if (!flight.solo() && (!role.holdsLease() || role.isCutOff())) {
            return "this replica lost the lease or the broker";
        }
        if (!flight.solo() && role.elapsed() - flight.since() > Script.START_PATIENCE_MILLIS) {
            return "its start took too long to record";
        }
        Task task = backlog.find(flight.execution().id());
        boolean wanted = !recorded || (task != null && task.isOpen() && planner.stillWants(task, flight.attempt()));
        return wanted ? null : "it had expired or been cancelled, or another replica had taken over";
    }

    private void tally(Scheduler.Group group, int change) {
        byShare.merge(shareOf(group), change, (had, more) -> had + more == 0 ? null : had + more);
        byGroup.merge(group, change, (had, more) -> had + more == 0 ? null : had + more);
    }

    private static Share shareOf(Scheduler.Group group) {
        return new Share(group.action(), group.guarded());
    }
}
