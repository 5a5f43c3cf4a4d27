package io.meerkat.producer.acting;

import static io.meerkat.connectors.core.CallResult.answered;
import static io.meerkat.model.event.CompositeEvent.State.CLEARED;
import static io.meerkat.model.event.CompositeEvent.State.MATCHED;
import static io.meerkat.model.event.CompositeEvent.State.RAISED;
import static io.meerkat.producer.acting.Farm.AWAY;
import static io.meerkat.producer.acting.Farm.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.messages.Signal;
import io.meerkat.producer.acting.Farm.Hit;
import io.meerkat.replication.testing.Machine;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.unit.DataSize;

/** What it costs an execution to wait behind other keys and other actions. All times are simulated. */
class WaitingTest {
    /** An action has seven calls at a time. */
    private final Farm farm = new Farm(
            6, 2, new ExecutionSettings(Duration.ofDays(7), 16, 8, DataSize.ofMegabytes(24), Duration.ofSeconds(10)));

    @BeforeEach
    void define() {
        farm.define("page", "'steps': [/page]");
        farm.define("lockout", "'steps': [/off, {'wait': '8m'}], 'finally': [/on], 'interruptible': false");
    }

    @AfterEach
    void close() {
        farm.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void pagesThatQueueTogetherBehindALockoutAreAllSent(boolean restarts) {
        farm.fire(RAISED, "7", "lockout", "page");
        farm.fire(CLEARED, "7", "page");
        farm.fire(RAISED, "7", "page");
        farm.runFor(Duration.ofMinutes(7));
        if (restarts) {
            farm.producers().forEach(Machine::start);
        }

        assertThat(farm.outcomes())
                .containsExactly("lockout succeeded", "page succeeded", "page succeeded", "page succeeded");
    }

    @Test
    void aRaiseThatWaitsBehindALockoutIsPagedThoughTheLastClearsPageWasStillOwed() {
        farm.answers("/page", AWAY);
        farm.fire(CLEARED, "7", "page", "lockout");
        farm.runFor(Duration.ofMinutes(1));
        Signal.Final raise = farm.alarm(RAISED, "7", "page");
        farm.send("1", raise);
        farm.runFor(Duration.ofMinutes(10));

        farm.answers("/page", OK);
        farm.settle();

        assertThat(farm.hits("/page"))
                .filteredOn(hit -> hit.answer().equals(OK))
                .extracting(Hit::composite)
                .as("%s", farm.statuses())
                .containsExactly(raise.composite().id());
    }

    @Test
    void aSecondAttemptDoesNotExpireBehindOtherKeys() {
        farm.delays("/page", 9_000);
        farm.answers("/page", answered(503), OK);
        matchKeys(300, "page");
        farm.runFor(Duration.ofMinutes(7));

        assertThat(farm.outcomes())
                .hasSize(300)
                .filteredOn("page expired"::equals)
                .isEmpty();
    }

    @Test
    void aRunThatHasSwitchedOnGoesAheadOfThoseThatHaveYetToStart() {
        farm.define("pulse", "'steps': [/on, {'wait': '10s'}, /off]");
        farm.delays("/on", 5_000);
        matchKeys(300, "pulse");
        farm.runFor(Duration.ofMinutes(5));

        assertThat(farm.awaitHit("/off").at() - farm.awaitHit("/on").at())
                .as("the call, the wait, and one more call that is in the way")
                .isLessThan(21_000);
    }

    @Test
    void aSlowCallEndsItsExecutionWithoutQueueingAgain() {
        farm.define("stop", "'steps': [/stop]");
        farm.delays("/page", 5_000);
        farm.fire(MATCHED, "tank", "page", "stop");
        matchKeys(300, "page");
        farm.runFor(Duration.ofMinutes(5));

        assertThat(farm.awaitHit("/stop").at() - farm.awaitHit("/page").at()).isLessThan(6_000);
    }

    private void matchKeys(int keys, String action) {
        farm.send(
                "1",
                IntStream.range(0, keys)
                        .mapToObj(i -> farm.alarm(MATCHED, "k" + i, action))
                        .toArray(Signal.Final[]::new));
    }
}
