package io.meerkat.producer.executions;

import static io.meerkat.support.testing.outbound.Composites.composite;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.definition.ActionDefinition;
import io.meerkat.model.definition.Definition;
import io.meerkat.model.message.Position;
import io.meerkat.model.message.Signal;
import io.meerkat.model.value.Json;
import io.meerkat.support.outbound.CallResult;
import io.meerkat.support.outbound.CallResult.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExecutionTest {
    private static final long CAUSED = 1_000_000;
    private static final CallResult BUSY = CallResult.answered(503);

    private final Execution pending = Execution.allOf(signal("pump"), CAUSED).get(0);

    @ParameterizedTest
    @CsvSource({
        "SUCCEEDED,   SUCCEEDED, SUCCEEDED",
        "UNREACHABLE, RETRYING,  RETRYING",
        "UNANSWERED,  RETRYING,  UNKNOWN",
        "UNAVAILABLE, RETRYING,  FAILED",
        "REJECTED,    FAILED,    FAILED",
        "INVALID,     FAILED,    FAILED"
    })
    void theDeliveryDecidesWhatIsTriedAgain(Verdict verdict, Status atLeastOnce, Status atMostOnce) {
        CallResult result = CallResult.of(verdict, "because");

        assertThat(attempt(pending, action("at-least-once", 5, "5m"), result).status())
                .isEqualTo(atLeastOnce);
        assertThat(attempt(pending, action("at-most-once", 5, "5m"), result).status())
                .isEqualTo(atMostOnce);
    }

    @Test
    void thePauseDoublesUntilTheAttemptsAreUsedUp() {
        List<Long> starts = new ArrayList<>();
        Execution execution = pending;
        while (!execution.status().isFinished()) {
            starts.add(execution.dueAt() - CAUSED);
            execution = attempt(execution, action("at-least-once", 4, "5m"), BUSY);
        }

        assertThat(starts).containsExactly(0L, 1_000L, 3_000L, 7_000L);
        assertThat(execution.status()).isEqualTo(Status.FAILED);
    }

    @Test
    void noAttemptStartsAfterTheActionHasExpired() {
        ActionDefinition action = action("at-least-once", 5, "2s");
        Execution retrying = attempt(pending, action, BUSY);

        assertThat(pending.begin(action, CAUSED + 2_000).status()).isEqualTo(Status.RUNNING);
        assertThat(pending.begin(action, CAUSED + 2_001).status()).isEqualTo(Status.EXPIRED);
        assertThat(retrying.begin(action, CAUSED + 2_001).reason()).contains("503", "expiresAfter (2s)");
        assertThat(attempt(retrying, action, BUSY).status()).isEqualTo(Status.EXPIRED);
    }

    @Test
    void aCallThatACrashCutShortIsRepeatedWhateverTheLimits() {
        ActionDefinition action = action("at-least-once", 1, "2s");
        long muchLater = CAUSED + 3_600_000;

        Execution again = pending.begin(action, CAUSED).interrupt(muchLater).begin(action, muchLater);

        assertThat(again.status()).isEqualTo(Status.RUNNING);
        assertThat(again.attempts()).hasSize(2);
    }

    @Test
    void atMostOnceHoldsWhetherItWasAskedForBeforeOrAfterTheCrash() {
        ActionDefinition once = action("at-most-once", 5, "5m");
        Execution repeatable =
                pending.begin(action("at-least-once", 5, "5m"), CAUSED).interrupt(CAUSED);

        assertThat(pending.begin(once, CAUSED).interrupt(CAUSED).status()).isEqualTo(Status.UNKNOWN);
        assertThat(repeatable.begin(once, CAUSED).status()).isEqualTo(Status.UNKNOWN);
    }

    @Test
    void anIdDependsOnlyOnTheFinal() {
        assertThat(Execution.allOf(signal("page", "pump", "pump"), 5))
                .extracting(Execution::id)
                .doesNotHaveDuplicates()
                .element(1)
                .isEqualTo(pending.id());
    }

    @Test
    void theFirstStoredFormStillOpens() {
        String stored = """
                {"id": "e1", "action": "pump", "status": "RETRYING", "reason": "the target answered 503",
                 "cause": {"compositeId": "c1", "rule": "dry", "key": "7", "keyFields": {"shelf": "7"},
                           "source": "sensor", "position": {"epoch": 1, "offset": 2, "index": 0}, "at": 1000000},
                 "attempts": [{"startedAt": 1000000, "delivery": "AT_LEAST_ONCE", "ending": {"at": 1000000,
                    "result": {"verdict": "UNAVAILABLE", "status": 503, "reason": "the target answered 503"}}}],
                 "changedAt": 1000000, "dueAt": 1001000}""";

        assertThat(Json.MAPPER.readValue(stored.replace("e1", pending.id()), Execution.class))
                .isEqualTo(attempt(pending, action("at-least-once", 5, "5m"), BUSY));
    }

    private static Execution attempt(Execution execution, ActionDefinition action, CallResult result) {
        return execution.begin(action, execution.dueAt()).end(result, action, execution.dueAt());
    }

    private static Signal.Final signal(String... actions) {
        return new Signal.Final(new Position(1, 2, 0), composite("c1", "dry", "7"), List.of(actions), CAUSED);
    }

    private static ActionDefinition action(String delivery, int attempts, String expiresAfter) {
        return (ActionDefinition) Definition.parse(Map.of(
                "kind",
                "action",
                "name",
                "pump",
                "http",
                Map.of("url", "http://127.0.0.1:9000/pump"),
                "delivery",
                delivery,
                "retry",
                Map.of("attempts", attempts),
                "expiresAfter",
                expiresAfter));
    }
}
