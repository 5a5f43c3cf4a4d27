package io.meerkat.producer.acting;

import static io.meerkat.connectors.core.CallResult.answered;
import static io.meerkat.model.event.CompositeEvent.State.CLEARED;
import static io.meerkat.model.event.CompositeEvent.State.RAISED;
import static io.meerkat.model.event.CompositeEvent.State.REMINDER;
import static io.meerkat.producer.acting.Farm.AWAY;
import static io.meerkat.producer.acting.Farm.OK;
import static io.meerkat.producer.acting.Farm.SILENT;
import static io.meerkat.producer.acting.Farm.WATERING;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.event.CompositeEvent;
import io.meerkat.producer.acting.Farm.Hit;
import io.meerkat.replication.testing.Machine;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How long an action goes on trying. All times are simulated. */
@ParameterizedClass
@ValueSource(ints = {Farm.ALONE, 2})
class OwedTest {
    private final Farm farm;

    OwedTest(int producers) {
        farm = new Farm(3, producers);
    }

    @BeforeEach
    void define() {
        farm.define("page", "'steps': [/page]");
        farm.define("on", "'steps': [/on]");
        farm.define("off", "'steps': [/off]");
        farm.define("water", WATERING);
    }

    @AfterEach
    void close() {
        farm.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 408, 429, 503})
    void aRaiseIsPagedHoweverLongThePagerIsAway(int status) {
        farm.answers("/page", status == 0 ? AWAY : answered(status).retryAfter(status == 429 ? 3_600_000 : 0));
        farm.fire(RAISED, "7", "page");
        farm.runFor(Duration.ofHours(1));
        assertThat(farm.statuses()).containsExactly("page retrying");
        assertThat(farm.troubles()).containsExactly("action-retrying page");

        farm.answers("/page", OK);

        assertThat(farm.outcomes()).containsExactly("page succeeded");
        assertThat(longestPause("/page")).isBetween(60_000L, 60_200L);
        assertThat(farm.settle().get(0).attempts()).hasSizeLessThan(10);
        assertThat(farm.troubles()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"MATCHED, 4, 5", "CLEARED, 1438, 1440"})
    void aMatchIsOwedUntilItExpiresAndAClearForADay(CompositeEvent.State state, long leastMinutes, long mostMinutes) {
        farm.answers("/page", AWAY);
        farm.fire(state, "7", "page");
        farm.runFor(Duration.ofMinutes(mostMinutes));

        assertThat(farm.outcomes()).containsExactly("page failed");
        assertThat(farm.hits.get(farm.hits.size() - 1).at() - farm.hits.get(0).at())
                .isBetween(leastMinutes * 60_000, mostMinutes * 60_000);
        assertThat(farm.troubles()).containsExactly("action-failed page");
    }

    @Test
    void aRaiseIsNoLongerOwedOnceItsAlarmHasCleared() {
        farm.answers("/page", AWAY);
        farm.fire(RAISED, "7", "page");
        farm.runFor(Duration.ofMinutes(1));
        farm.fire(CLEARED, "7");
        farm.answers("/page", OK);

        assertThat(farm.outcomes()).containsExactly("page failed");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 500, 502})
    void aCallThatMayHaveWorkedIsNotRepeatedPastFiveAttempts(int status) {
        farm.answers("/page", status == 0 ? SILENT : answered(status), AWAY);
        farm.fire(RAISED, "7", "page");

        assertThat(farm.outcomes()).containsExactly("page failed");
        assertThat(farm.hits).hasSize(5);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "'retry': {'attempts': 3} | 3 | page failed",
                "'expiresAfter': '10s' | 4 | page expired",
                "'fallback': 'on' | 5 | page failed"
            })
    void whatTheUserHasSetKeepsItsMeaning(String property, int calls, String outcome) {
        farm.define("page", "'steps': [/page], " + property);
        farm.answers("/page", AWAY);
        farm.fire(RAISED, "7", "page");

        assertThat(farm.outcomes()).startsWith(outcome);
        assertThat(farm.hits("/page")).hasSize(calls);
    }

    @Test
    void afterAnOutageAnActiveAlarmIsPagedButNoPumpStarts() {
        farm.producers().forEach(one -> one.life().kill());
        farm.fire(RAISED, "7", "water", "page");
        farm.fire(RAISED, "8", "page");
        farm.fire(CLEARED, "8");
        farm.runFor(Duration.ofMinutes(10));
        farm.producers().forEach(Machine::start);
        farm.site.awaitReady();

        assertThat(farm.outcomes()).containsExactlyInAnyOrder("water expired", "page succeeded", "page expired");
        assertThat(farm.hits).extracting(Hit::key).containsExactly("7");
    }

    @Test
    void timeInWhichNoProducerRanIsNotExcused() {
        farm.define("water", "'steps': [/on, {'wait': '1m'}], 'finally': [/off]");
        farm.define("feed", "'steps': [/feed], 'finally': [/stop]");
        farm.fire("7", "water", "feed");
        farm.awaitHit("/on");
        farm.producers().forEach(one -> one.life().kill());
        farm.runFor(Duration.ofMinutes(10));
        farm.producers().forEach(Machine::start);

        assertThat(farm.outcomes()).containsExactly("water succeeded", "feed expired");
    }

    @Test
    void anOwedPageLetsTheKeysOtherActionsPassAfterFiveAttempts() {
        farm.answers("/page", AWAY);
        farm.fire(RAISED, "7", "page", "water");

        assertThat(farm.awaitHit("/on").at() - farm.hits.get(0).at()).isBetween(15_000L, 15_500L);
        farm.awaitHit("/off");
        farm.answers("/page", OK);
        assertThat(farm.outcomes()).containsExactly("water succeeded", "page succeeded");
    }

    @Test
    void anOwedOffIsDroppedOnceTheNextRaiseSwitchesOn() {
        farm.answers("/off", AWAY);
        farm.delays("/off", 3_000);
        farm.fire(CLEARED, "7", "off");
        farm.site.await("a seventh attempt", () -> farm.hits.size() == 7);
        farm.fire(RAISED, "7", "on");
        farm.answers("/off", OK);

        assertThat(farm.outcomes()).containsExactlyInAnyOrder("off cancelled", "on succeeded");
        assertThat(farm.paths()).hasSize(8).endsWith("/on");
        assertThat(farm.hits.get(7).at() - farm.hits.get(6).at())
                .as("it waits for the call under way")
                .isBetween(3_000L, 3_300L);
    }

    @Test
    void remindersDoNotPileUpBehindAnOwedRaise() {
        farm.answers("/page", AWAY);
        farm.fire(RAISED, "7", "page");
        for (int i = 0; i < 3; i++) {
            farm.runFor(Duration.ofMinutes(10));
            farm.fire(REMINDER, "7", "page", "on");
        }
        farm.runFor(Duration.ofMinutes(6));
        farm.answers("/page", OK);
        farm.settle();

        assertThat(farm.statuses())
                .containsExactly(
                        "page succeeded",
                        "page expired",
                        "on succeeded",
                        "page expired",
                        "on succeeded",
                        "page expired",
                        "on succeeded");
    }

    @Test
    void theMatchesOfAKeyKeepTheirOrderThroughAnOutage() {
        farm.answers("/page", AWAY);
        List<String> ids = IntStream.range(0, 3)
                .mapToObj(i -> farm.fire("7", "page").composite().id())
                .toList();
        farm.runFor(Duration.ofMinutes(2));
        farm.answers("/page", OK);
        farm.hits.clear();

        assertThat(farm.outcomes()).containsExactly("page succeeded", "page succeeded", "page succeeded");
        assertThat(farm.hits).extracting(Hit::composite).isEqualTo(ids);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void timeBehindAnotherActionExpiresNothing(boolean restarts) {
        farm.define("water", "'steps': [/on, {'wait': '8m'}], 'finally': [/off]");
        farm.fire("7", "water", "page");
        farm.runFor(Duration.ofMinutes(7));
        if (restarts) {
            farm.producers().forEach(Machine::start);
        }

        assertThat(farm.outcomes()).containsExactly("water succeeded", "page succeeded");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void wateringsDoNotPileUp(boolean restarts) {
        farm.define("water", "'steps': [/on, {'wait': '2m'}], 'finally': [/off]");
        IntStream.range(0, 5).forEach(i -> farm.fire("7", "water"));
        farm.runFor(Duration.ofSeconds(200));
        if (restarts) {
            farm.producers().forEach(Machine::start);
        }
        farm.runFor(Duration.ofMinutes(3));

        assertThat(farm.outcomes())
                .containsExactly(
                        "water succeeded", "water succeeded", "water succeeded", "water expired", "water expired");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 404, 500})
    void finallyIsTriedUntilItSucceedsWhateverRetrySays(int status) {
        farm.define("water", WATERING + ", 'retry': {'attempts': 1}, 'fallback': 'page'");
        farm.answers("/off", status == 0 ? AWAY : answered(status));
        farm.fire("7", "water");
        farm.awaitHit("/page");
        assertThat(farm.hits("/off")).hasSize(status == 404 ? 1 : 5);
        farm.runFor(Duration.ofHours(1));
        farm.producers().forEach(Machine::start);
        farm.runFor(Duration.ofMinutes(2));
        assertThat(farm.statuses()).containsExactly("water retrying", "page succeeded");
        assertThat(farm.troubles()).contains("finally-failing water");

        farm.answers("/off", OK);

        assertThat(farm.outcomes()).containsExactly("water failed", "page succeeded");
        assertThat(farm.statuses()).containsExactly("water succeeded", "page succeeded");
        assertThat(farm.troubles()).doesNotContain("finally-failing water");
        assertThat(longestPause("/off")).isLessThan(66_000);
    }

    @Test
    void finallyGoesOnTryingWithoutTheBroker() {
        farm.answers("/off", AWAY);
        farm.fire("7", "water");
        farm.awaitHit("/on");
        farm.world.runFor(1_000);
        farm.site.broker.stop();
        farm.runFor(Duration.ofMinutes(5));
        farm.answers("/off", OK);
        farm.hits.clear();

        farm.awaitHit("/off");
        farm.site.broker.start();
        farm.settle();
        assertThat(farm.statuses()).containsExactly("water succeeded");
    }

    @Test
    void theKeysNextRunEndsWhatFinallyStillOwes() {
        farm.answers("/off", AWAY);
        String first = farm.fire("7", "water").composite().id();
        farm.runFor(Duration.ofMinutes(2));
        farm.hits.clear();
        farm.fire("7", "water");
        farm.awaitHit("/on");
        farm.answers("/off", OK);
        farm.settle();

        assertThat(farm.statuses()).containsExactly("water failed", "water succeeded");
        assertThat(farm.hits).extracting(Hit::composite).hasSize(2).doesNotContain(first);
    }

    @Test
    void finallyRunsOnceMoreWhenAnUnansweredCallCanNoLongerLand() {
        farm.define("water", WATERING + ", 'delivery': 'at-most-once'");
        farm.answers("/on", SILENT);
        farm.fire("7", "water", "page");

        assertThat(farm.outcomes()).containsExactly("water unknown", "page succeeded");
        assertThat(farm.paths()).containsExactly("/on", "/off", "/page", "/off");
        assertThat(farm.hits.get(3).at() - farm.hits.get(0).at()).isBetween(30_000L, 30_500L);
        assertThat(farm.hits).extracting(Hit::idempotencyKey).doesNotHaveDuplicates();
    }

    @Test
    void thatSecondRunCutsNoLaterWateringShort() {
        farm.define("water", "'steps': [/on, {'wait': '50s'}], 'finally': [/off], 'delivery': 'at-most-once'");
        farm.answers("/on", SILENT, OK);
        farm.fire("7", "water", "water");
        farm.settle();

        assertThat(farm.paths()).containsExactly("/on", "/off", "/on", "/off", "/off");
        assertThat(farm.hits.get(3).at() - farm.hits.get(2).at()).isBetween(50_000L, 50_200L);
    }

    private long longestPause(String path) {
        List<Hit> hits = farm.hits(path);
        return IntStream.range(1, hits.size())
                .mapToLong(i -> hits.get(i).at() - hits.get(i - 1).at())
                .max()
                .orElseThrow();
    }
}
