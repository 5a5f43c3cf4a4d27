package io.meerkat.producer.acting;

import static io.meerkat.connectors.core.CallResult.answered;
import static io.meerkat.producer.acting.Farm.WATERING;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.connectors.core.CallResult;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.Message;
import io.meerkat.messages.Position;
import io.meerkat.messages.Signal;
import io.meerkat.messages.execution.Execution;
import io.meerkat.producer.acting.Farm.Hit;
import io.meerkat.producer.testing.SimulatedProducer;
import io.meerkat.replication.testing.World;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an action's definition means, with three producers and nothing failing but the targets. All times are simulated. */
class ActionsTest {
    private final Farm farm = new Farm(1, 3);

    @AfterEach
    void close() {
        farm.close();
    }

    @Test
    void aFinalFromThreeDecidersGivesOneCompositeEventAndOneRun() {
        farm.define("water", WATERING);
        Signal.Final signal = farm.fire("7", "water");
        farm.send("1", signal);
        farm.send("1", signal);

        assertThat(farm.outcomes()).containsExactly("water succeeded");
        assertThat(farm.paths()).containsExactly("/on", "/off");
        assertThat(farm.hits.get(1).at() - farm.hits.get(0).at()).isBetween(30_000L, 30_100L);
        assertThat(farm.hits).extracting(Hit::idempotencyKey).doesNotHaveDuplicates();
        assertThat(composites()).containsExactly(signal.composite().id());
        assertThat(farm.site.broker.messages(Topic.LOG, LogRecord.ActionOutcome.class))
                .as("one from each producer")
                .hasSize(3);
    }

    @ParameterizedTest
    @CsvSource({
        "at-least-once, UNREACHABLE, 3, failed",
        "at-least-once, UNANSWERED, 3, failed",
        "at-least-once, UNAVAILABLE, 3, failed",
        "at-least-once, REJECTED, 1, failed",
        "at-least-once, INVALID, 1, failed",
        "at-most-once, SUCCEEDED, 1, succeeded",
        "at-most-once, UNREACHABLE, 3, failed",
        "at-most-once, UNANSWERED, 1, unknown",
        "at-most-once, UNAVAILABLE, 1, failed",
        "at-most-once, REJECTED, 1, failed"
    })
    void theDeliveryDecidesWhatIsTriedAgain(String delivery, CallResult.Verdict verdict, int calls, String status) {
        farm.define("page", "'steps': [/page], 'retry': {'attempts': 3}, 'delivery': '" + delivery + "'");
        farm.answers("/page", CallResult.of(verdict, "so it went"));
        farm.fire("7", "page");

        assertThat(farm.outcomes()).containsExactly("page " + status);
        assertThat(farm.hits)
                .hasSize(calls)
                .extracting(Hit::idempotencyKey)
                .containsOnly(farm.settle().get(0).id());
    }

    @Test
    void thePauseDoublesUnlessTheTargetAsksForMore() {
        farm.define("page", "'steps': [/page]");
        farm.answers("/page", answered(503), answered(503), answered(429).retryAfter(20_000), answered(200));
        farm.fire("7", "page");

        assertThat(farm.outcomes()).containsExactly("page succeeded");
        assertThat(IntStream.range(0, 3)
                        .mapToLong(i ->
                                (farm.hits.get(i + 1).at() - farm.hits.get(i).at()) / 1000))
                .containsExactly(1L, 2L, 20L);
    }

    @Test
    void nothingStartsAfterItHasExpiredButWhatHasStartedGoesOn() {
        farm.define("water", "'steps': [/on, {'wait': '30s'}, /half], 'finally': [/off], 'expiresAfter': '10s'");
        farm.define("page", "'steps': [/page], 'expiresAfter': '10s'");
        farm.answers("/page", answered(503).retryAfter(11_000));
        farm.fire("7", "water", "water");
        farm.fire("8", "page");

        assertThat(farm.outcomes()).containsExactly("page expired", "water succeeded", "water expired");
        assertThat(farm.paths()).containsExactly("/on", "/page", "/half", "/off");
    }

    @Test
    void finallyRunsWhateverFailsAndTriesEachOfItsSteps() {
        farm.define(
                "water",
                "'steps': [/on, {'wait': '30s'}, /half], 'finally': [/valve, {'wait': '2s'}, /off],"
                        + " 'delivery': 'at-most-once', 'retry': {'attempts': 1}");
        farm.answers("/on", CallResult.of(CallResult.Verdict.UNANSWERED, "no answer"));
        farm.answers("/valve", answered(404), answered(200));
        farm.answers("/off", answered(503), CallResult.of(CallResult.Verdict.UNANSWERED, "no answer"), answered(200));
        farm.fire("7", "water");

        assertThat(farm.outcomes()).containsExactly("water unknown");
        assertThat(farm.paths()).containsExactly("/on", "/valve", "/off", "/off", "/off", "/valve", "/valve", "/off");
        assertThat(farm.hits.get(2).at() - farm.hits.get(1).at()).isBetween(2_000L, 2_100L);
        assertThat(farm.settle().get(0).outcome().reason())
                .isEqualTo("steps[0]: no answer; finally[0]: the target answered 404");
    }

    @Test
    void aFinallyThatFailsFailsTheAction() {
        farm.define("water", WATERING + ", 'fallback': 'page'");
        farm.define("page", "'steps': [{'wait': '1s'}, /page], 'expiresAfter': '10s'");
        farm.answers("/off", answered(500), answered(500), answered(500), answered(500), answered(500), answered(200));
        farm.fire("7", "water");

        assertThat(farm.outcomes()).containsExactly("water failed", "page succeeded");
        assertThat(farm.paths()).containsExactly("/on", "/off", "/off", "/off", "/off", "/off", "/page", "/off");
    }

    @Test
    void deletingAnActionLeavesNoPumpOn() {
        farm.define("water", WATERING);
        farm.fire("7", "water", "water");
        farm.awaitHit("/on");
        farm.delete("water");

        assertThat(farm.outcomes()).containsExactly("water succeeded", "water failed");
        assertThat(farm.paths()).containsExactly("/on", "/off");
    }

    @Test
    void anActionOfOneCallCanBeMendedBetweenAttempts() {
        farm.define("page", "'steps': [/typo]");
        farm.answers("/typo", answered(503));
        farm.fire("7", "page");
        farm.awaitHit("/typo");
        farm.define("page", "'steps': [/page]");

        assertThat(farm.outcomes()).containsExactly("page succeeded");
        assertThat(farm.paths()).containsExactly("/typo", "/page");
    }

    @Test
    void anActionIsGivenTimeToReachTheView() {
        var signal = farm.signal("7", World.EPOCH + farm.world.now(), "page");
        farm.send("1", at(new Position(Long.MAX_VALUE, 1, 0), signal));
        farm.world.runFor(3_000);
        farm.define("page", "'steps': [/page]");

        assertThat(farm.outcomes()).containsExactly("page succeeded");
    }

    @Test
    void aFallbackTakesThePlaceOfItsActionInTheOrder() {
        farm.define("water", "'steps': [/on], 'fallback': 'page'");
        farm.define("page", "'steps': [/page]");
        farm.define("log", "'steps': [/log]");
        farm.answers("/on", answered(400));
        farm.fire("7", "water", "log");

        assertThat(farm.outcomes()).containsExactly("water failed", "page succeeded", "log succeeded");
        assertThat(farm.paths()).containsExactly("/on", "/page", "/log");
    }

    @Test
    void theFallbackOfAStaleActionIsAsStale() {
        farm.define("water", "'steps': [/on], 'fallback': 'page'");
        farm.define("page", "'steps': [/page]");
        farm.send("1", farm.signal("7", World.EPOCH - 3_600_000, "water"));

        assertThat(farm.outcomes()).containsExactly("water expired", "page expired");
        assertThat(farm.hits).isEmpty();
    }

    @Test
    void aChainThatGrowsAtItsFarEndIsCutOff() {
        IntStream.range(0, 12).forEach(i -> farm.define("a" + i, "'steps': [/on], 'fallback': 'a" + (i + 1) + "'"));
        farm.answers("/on", answered(400));
        farm.fire("7", "a0");

        assertThat(farm.outcomes()).hasSize(8).endsWith("a7 failed");
    }

    @Test
    void aCycleThatEditsMakeIsCutOff() {
        farm.define("a", "'steps': [/on], 'fallback': 'b'");
        farm.define("b", "'steps': [/slow]");
        farm.answers("/on", answered(400));
        farm.answers("/slow", answered(503));
        farm.fire("7", "a");
        farm.awaitHit("/slow");
        farm.define("a", "'steps': [/on]");
        farm.define("b", "'steps': [/slow], 'fallback': 'a'");

        assertThat(farm.outcomes()).containsExactly("a failed", "b failed");
    }

    @Test
    void aKeyKeepsItsOrderWhileOthersPassIt() {
        farm.define("page", "'steps': [/page]");
        farm.delays("/page:slow", 9_000);
        List<String> slow = IntStream.range(0, 4)
                .mapToObj(i -> farm.fire("slow", "page").composite().id())
                .toList();
        farm.fire("quick", "page");
        farm.settle();

        assertThat(farm.hits).extracting(Hit::key).containsExactly("slow", "quick", "slow", "slow", "slow");
        assertThat(farm.hits)
                .filteredOn(hit -> hit.key().equals("slow"))
                .extracting(Hit::composite)
                .isEqualTo(slow);
    }

    @Test
    void manyStartsShareOneRecordAndOneFlush() {
        farm.define("page", "'steps': [/page]");
        var store = SimulatedProducer.on(farm.holder());
        int commits = store.commits();
        long now = World.EPOCH + farm.world.now();
        farm.send(
                "1",
                IntStream.range(0, 100)
                        .mapToObj(i -> farm.signal("k" + i, now, "page"))
                        .toArray(Signal.Final[]::new));

        assertThat(farm.outcomes()).hasSize(100);
        assertThat(farm.site.broker.messages(Topic.SIGNALS, Signal.Actions.class))
                .hasSize(2);
        assertThat(store.commits() - commits)
                .as("for the starts, the results and the outcomes, and for the bookmark twice a minute")
                .isBetween(3, 6);
    }

    @Test
    void aDivergedDeciderSuppressesNothing() {
        Signal.Final wrong = farm.signal("7", 0);
        Signal.Final right = farm.signal("8", 0);
        Signal.Final earlier = farm.signal("9", 0);
        farm.send("1", at(new Position(0, 50, 0), wrong));
        farm.send("1", at(new Position(0, 40, 0), earlier), at(new Position(0, 50, 0), right));
        farm.settle();

        assertThat(composites())
                .containsExactly(
                        wrong.composite().id(),
                        earlier.composite().id(),
                        right.composite().id());
    }

    @Test
    void anotherEngineOnlyGoesOnFromWhereTheFirstLeftOff() {
        Signal.Final first = at(new Position(0, 50, 0), farm.signal("7", 0));
        Signal.Final itsVersionOfThat = at(new Position(0, 50, 0), farm.signal("7", 0));
        Signal.Final rest = at(new Position(0, 50, 1), farm.signal("8", 0));
        farm.send("1", first);
        farm.send("2", itsVersionOfThat, rest);
        farm.settle();

        assertThat(composites())
                .containsExactly(first.composite().id(), rest.composite().id());
    }

    @Test
    void aFinalWhoseIdHasBeenForgottenIsStillARepeat() {
        farm.define("page", "'steps': [/page], 'expiresAfter': '100d'");
        Signal.Final signal = farm.fire("7", "page");
        farm.settle();
        farm.producers().forEach(one -> one.skew(Duration.ofDays(31).toMillis()));
        farm.producers().forEach(one -> one.start());
        farm.world.runFor(10_000);

        farm.send("1", signal);

        assertThat(farm.settle()).extracting(Execution::id).isEmpty();
        assertThat(farm.hits).hasSize(1);
    }

    @Test
    void finishedExecutionsArePrunedAndUnfinishedOnesKept() {
        farm.define("page", "'steps': [/page]");
        farm.define("soak", "'steps': [/on, {'wait': '20d'}]");
        farm.fire("7", "page", "soak");
        farm.awaitHit("/on");
        farm.producers().forEach(one -> one.skew(Duration.ofDays(8).toMillis()));
        farm.world.runFor(70_000);

        assertThat(SimulatedProducer.executionsAt(farm.holder()))
                .extracting(Execution::action)
                .containsExactly("soak");
    }

    private List<String> composites() {
        return farm.site.broker.messages(Topic.COMPOSITES, Message.Composites.class).stream()
                .flatMap(message -> message.composites().stream())
                .map(composite -> composite.event().id())
                .distinct()
                .toList();
    }

    private static Signal.Final at(Position position, Signal.Final signal) {
        return new Signal.Final(position, signal.composite(), signal.actions(), signal.causedAt());
    }
}
