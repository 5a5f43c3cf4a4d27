package io.meerkat.producer.executions;

import io.meerkat.model.definition.ActionDefinition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.message.Position;
import io.meerkat.support.outbound.CallResult;
import io.meerkat.support.outbound.Caller;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which calls to make. Each step records the calls that have ended and those about to start, with one flush for
 * all of them, and only then makes the new calls. Has no thread or clock of its own. Not thread-safe.
 */
final class Dispatcher {
    /** An action that the view lacks may be just behind in the log. The limit is for a decider on another epoch. */
    static final long UNDEFINED_GRACE_MILLIS = 5_000;

    private static final long LOOK_AGAIN_MILLIS = 100;
    private static final long IDLE_MILLIS = 1_000;
    private static final int CHANGES_PER_STEP = 256;

    /** The view of the definitions. */
    interface Actions {
        @Nullable
        ActionDefinition find(String name);

        boolean hasRead(Position position);
    }

    /** How many calls may be under way. The limit per action leaves room for the others when one target hangs. */
    record Limits(int calls, int callsPerAction) {}

    private record Start(long seq, Execution execution, ActionDefinition definition, CompositeEvent composite) {}

    private record Call(
            long seq, Execution execution, ActionDefinition definition, CompletableFuture<CallResult> result) {}

    private final Agenda agenda;
    private final Actions actions;
    private final Caller caller;
    private final Limits limits;
    private final Map<Long, Call> calls = new LinkedHashMap<>();

    /** Whether the agenda may show calls as running that are not: after a restart, and after a step that threw. */
    private boolean inDoubt = true;

    private long lastNow = Long.MAX_VALUE;

    /** Whoever drives this should step again whenever a result of {@code caller} completes. */
    Dispatcher(Agenda agenda, Actions actions, Caller caller, Limits limits) {
        this.agenda = agenda;
        this.actions = actions;
        this.caller = caller;
        this.limits = limits;
    }

    boolean isIdle() {
        return calls.isEmpty();
    }

    /**
     * Does what can be done now, and never waits for a target.
     *
     * @param clock read once, inside the transaction, so that nothing stored is newer than the step
     * @param mayAct whether calls may start; the results of those under way are recorded in any case
     * @return how many milliseconds may pass before the next step
     */
    long step(LongSupplier clock, boolean mayAct) {
        var step = new Step();
        boolean recover = inDoubt;
        inDoubt = true;
        agenda.update(() -> {
            step.now = clock.getAsLong();
            if (recover) {
                step.clearUpLostCalls();
            }
            if (step.now < lastNow) {
                agenda.clockWentBack(step.now);
            }
            step.recordEnded();
            if (mayAct) {
                step.beginDue();
            }
            return step.changes > 0;
        });
        step.ended.forEach(call -> calls.remove(call.seq()));
        for (Start start : step.starts) {
            var result = caller.call(
                    start.definition().http(),
                    start.composite(),
                    start.execution().id());
            calls.put(start.seq(), new Call(start.seq(), start.execution(), start.definition(), result));
        }
        inDoubt = false;
        lastNow = step.now;
        return mayAct ? step.pause : LOOK_AGAIN_MILLIS;
    }

    private final class Step {
        private final List<Call> ended = new ArrayList<>();
        private final List<Start> starts = new ArrayList<>();
        private final Map<String, Integer> busy = new LinkedHashMap<>();
        private long now;
        private int changes;
        private long pause = IDLE_MILLIS;

        void clearUpLostCalls() {
            for (Agenda.Entry entry : agenda.running()) {
                if (!calls.containsKey(entry.seq())) {
                    save(entry.seq(), entry.execution().interrupt(now));
                }
            }
        }

        void recordEnded() {
            for (Call call : calls.values()) {
                if (call.result().isDone()) {
                    save(call.seq(), call.execution().end(call.result().join(), call.definition(), now));
                    ended.add(call);
                } else {
                    busy.merge(call.execution().action(), 1, Integer::sum);
                }
            }
        }

        /** An execution that ends without a call frees its lane at once, so this goes round until nothing moves. */
        void beginDue() {
            int enough = changes + CHANGES_PER_STEP;
            int before;
            do {
                before = changes;
                agenda.actions().forEach(this::beginDue);
            } while (changes > before && changes < enough);
            if (changes > before) {
                pause = 0;
            }
        }

        private void beginDue(String action) {
            int room = Math.min(
                    limits.calls() - (calls.size() - ended.size() + starts.size()),
                    limits.callsPerAction() - busy.getOrDefault(action, 0));
            if (room <= 0) {
                return;
            }
            long next = agenda.nextDue(action);
            if (next > now) {
                pause = Math.min(pause, next - now);
                return;
            }
            agenda.due(action, now, room).forEach(entry -> begin(entry.seq(), entry.execution()));
        }

        private void begin(long seq, Execution execution) {
            // Asked first, so that a definition that arrives between the two questions is not overlooked.
            boolean viewIsCurrent = actions.hasRead(execution.cause().position());
            ActionDefinition definition = actions.find(execution.action());
            long waited = now - execution.changedAt();
            if (definition == null && !viewIsCurrent && waited >= 0 && waited < UNDEFINED_GRACE_MILLIS) {
                save(seq, execution.postpone(now + LOOK_AGAIN_MILLIS));
                return;
            }
            Execution begun = execution.begin(definition, now);
            save(seq, begun);
            if (definition != null && begun.status() == Status.RUNNING) {
                starts.add(new Start(seq, begun, definition, agenda.compositeOf(seq)));
                busy.merge(begun.action(), 1, Integer::sum);
            }
        }

        private void save(long seq, Execution execution) {
            agenda.save(seq, execution);
            changes++;
        }
    }
}
