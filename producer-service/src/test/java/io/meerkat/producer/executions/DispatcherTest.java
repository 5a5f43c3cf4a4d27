package io.meerkat.producer.executions;

import static io.meerkat.support.testing.outbound.Composites.composite;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.model.definition.ActionDefinition;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.message.Position;
import io.meerkat.model.message.Signal;
import io.meerkat.support.outbound.CallResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a running service cannot be made to do on demand: a failing disk, a lagging view and a clock that is set back. */
class DispatcherTest {
    private static final long START = 1_000_000;

    private final List<String> happened = new ArrayList<>();
    private final Map<Long, Execution> executions = new TreeMap<>();
    private final Dispatcher dispatcher = new Dispatcher(
            new OneLaneEach(),
            new LaggingView(),
            (call, composite, key) -> {
                happened.add("call");
                return CompletableFuture.completedFuture(CallResult.answered(this.status));
            },
            new Dispatcher.Limits(10, 10));

    private ActionDefinition pump = (ActionDefinition)
            Definition.parse(Map.of("kind", "action", "name", "pump", "http", Map.of("url", "http://127.0.0.1:9000")));
    private int status = 200;
    private boolean diskFails;

    @Test
    void oneFlushComesBeforeAllTheCallsAndOneAfter() {
        fire(3);

        stepAt(START, START, START);

        assertThat(happened).containsExactly("flush", "call", "call", "call", "flush");
    }

    @Test
    void noCallIsMadeUntilItsStartIsOnTheDisk() {
        fire(1);
        diskFails = true;
        assertThatThrownBy(() -> stepAt(START)).hasMessage("disk");
        assertThat(happened).isEmpty();

        diskFails = false;
        stepAt(START, START);

        assertThat(happened).containsExactly("flush", "call", "flush");
        assertThat(executions.get(0L).status()).isEqualTo(Status.SUCCEEDED);
    }

    @Test
    void anAnswerOutlastsAFailureToRecordIt() {
        fire(1);
        stepAt(START);
        diskFails = true;
        assertThatThrownBy(() -> stepAt(START)).hasMessage("disk");

        diskFails = false;
        stepAt(START, START);

        assertThat(happened).containsExactly("flush", "call", "flush");
    }

    @Test
    void anActionIsGivenTimeToReachTheView() {
        ActionDefinition late = pump;
        pump = null;
        fire(1);
        stepAt(START, START + 1_000);

        pump = late;
        stepAt(START + 2_000, START + 2_000);

        assertThat(executions.get(0L).status()).isEqualTo(Status.SUCCEEDED);
    }

    @Test
    void aClockThatIsSetBackDoesNotHoldUpARetry() {
        status = 503;
        fire(1);
        stepAt(START, START, START + 999);
        assertThat(happened).containsOnlyOnce("call");

        stepAt(5);

        assertThat(executions.get(0L).attempts()).hasSize(2);
    }

    private void fire(int keys) {
        for (long i = 0; i < keys; i++) {
            var signal =
                    new Signal.Final(new Position(1, i, 0), composite("c" + i, "dry", "k" + i), List.of("pump"), START);
            executions.put(i, Execution.allOf(signal, START).get(0));
        }
    }

    private void stepAt(long... times) {
        for (long now : times) {
            dispatcher.step(() -> now, true);
        }
    }

    private final class LaggingView implements Dispatcher.Actions {
        @Override
        public ActionDefinition find(String name) {
            return pump;
        }

        @Override
        public boolean hasRead(Position position) {
            return false;
        }
    }

    private final class OneLaneEach implements Agenda {
        @Override
        public void update(BooleanSupplier work) {
            if (work.getAsBoolean()) {
                if (diskFails) {
                    throw new IllegalStateException("disk");
                }
                happened.add("flush");
            }
        }

        @Override
        public List<String> actions() {
            return List.of("pump");
        }

        @Override
        public List<Entry> due(String action, long now, int atMost) {
            return waiting()
                    .filter(entry -> entry.execution().dueAt() <= now)
                    .limit(atMost)
                    .toList();
        }

        @Override
        public long nextDue(String action) {
            return waiting().mapToLong(entry -> entry.execution().dueAt()).min().orElse(Long.MAX_VALUE);
        }

        @Override
        public List<Entry> running() {
            return with(Status.RUNNING).toList();
        }

        @Override
        public CompositeEvent compositeOf(long seq) {
            return composite("c" + seq, "dry", "k" + seq);
        }

        @Override
        public void save(long seq, Execution execution) {
            executions.put(seq, execution);
        }

        @Override
        public void clockWentBack(long now) {
            executions.replaceAll(
                    (seq, execution) -> execution.changedAt() > now ? execution.postpone(now) : execution);
        }

        private Stream<Entry> waiting() {
            return with(Status.PENDING, Status.RETRYING);
        }

        private Stream<Entry> with(Status... statuses) {
            return executions.entrySet().stream()
                    .filter(entry -> List.of(statuses).contains(entry.getValue().status()))
                    .map(entry -> new Entry(entry.getKey(), entry.getValue()));
        }
    }
}
