package io.meerkat.producer.acting;

import static io.meerkat.model.event.CompositeEvent.State.CLEARED;
import static io.meerkat.model.event.CompositeEvent.State.MATCHED;
import static io.meerkat.model.event.CompositeEvent.State.RAISED;
import static io.meerkat.model.event.CompositeEvent.State.REMINDER;
import static io.meerkat.producer.acting.Farm.AWAY;
import static io.meerkat.producer.acting.Farm.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.messages.Signal;
import io.meerkat.messages.Signal.Cancel.Reason;
import io.meerkat.producer.testing.SimulatedProducer;
import io.meerkat.replication.testing.Machine;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a clear, a mute or a clean stop does to the actions that are queued or waiting. All times are simulated. */
class CancellationTest {
    private static final String LONG = "'steps': [/on, {'wait': '330s'}], 'finally': [/off]";

    private final Farm farm = new Farm(4, 2);

    @BeforeEach
    void define() {
        farm.define("water", LONG + ", 'fallback': 'page'");
        farm.define("page", "'steps': [/page]");
        farm.define("stop", "'steps': [/stop]");
    }

    @AfterEach
    void close() {
        farm.close();
    }

    @Test
    void aClearWithActionsEndsTheWaitThroughFinallyAndTheRestFollow() {
        farm.fire(RAISED, "7", "water", "page");
        farm.world.runFor(5_000);
        farm.fire(CLEARED, "7", "stop");

        assertThat(farm.outcomes()).containsExactly("water cancelled", "page succeeded", "stop succeeded");
        assertThat(farm.paths()).containsExactly("/on", "/off", "/page", "/stop");
        assertThat(farm.hits.get(3).at() - farm.hits.get(0).at()).isLessThan(5_500);
        assertThat(farm.troubles()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                LONG + " | false",
                LONG + ", 'interruptible': false | true",
                "'steps': [/on, {'wait': '330s'}, /off] | true"
            })
    void aWaitIsKeptWithNoOnClearOrNoFinallyOrForALockout(String action, boolean onClear) {
        farm.define("water", action);
        farm.fire(RAISED, "7", "water", "page");
        farm.world.runFor(5_000);
        farm.fire(CLEARED, "7", onClear ? new String[] {"stop"} : new String[0]);
        farm.runFor(Duration.ofMinutes(5));

        assertThat(farm.outcomes()).hasSize(onClear ? 3 : 2).allMatch(outcome -> outcome.endsWith("succeeded"));
        assertThat(farm.awaitHit("/off").at() - farm.hits.get(0).at()).isBetween(330_000L, 330_200L);
    }

    @Test
    void aPumpDoesNotStartForAnAlarmThatHasCleared() {
        farm.send("1", farm.alarm(RAISED, "7", "water", "page"), farm.alarm(CLEARED, "7", "stop"));

        assertThat(farm.outcomes()).containsExactly("water cancelled", "page succeeded", "stop succeeded");
        assertThat(farm.paths()).containsExactly("/page", "/stop");
    }

    @Test
    void norForOldReadingsWhoseClearComesLaterInTheUpload() {
        long lastWeek = farm.now() - Duration.ofDays(7).toMillis();
        farm.send(
                "1",
                farm.signal("dry", RAISED, "7", lastWeek, "water"),
                farm.signal("dry", RAISED, "8", lastWeek, "water"));
        farm.world.runFor(1_000);
        farm.send("1", farm.signal("dry", CLEARED, "7", lastWeek));

        assertThat(farm.awaitHit("/on").key()).isEqualTo("8");
        assertThat(farm.statuses()).containsExactly("water cancelled", "water running");
    }

    @ParameterizedTest
    @EnumSource(Reason.class)
    void queuedRunsAreCancelledButNeitherFinallyNorOnClear(Reason reason) {
        farm.fire(MATCHED, "7", "water", "water");
        farm.fire(REMINDER, "7", "page");
        farm.fire(CLEARED, "7", "stop");
        farm.awaitHit("/on");

        farm.site.publish(Topic.SIGNALS, farm.cancellation(null, reason));
        farm.world.runFor(1_000);

        assertThat(farm.statuses())
                .containsExactly("water running", "water cancelled", "page cancelled", "stop pending");
        farm.runFor(Duration.ofMinutes(5));
        farm.settle();
        assertThat(farm.paths()).containsExactly("/on", "/off", "/stop");
    }

    @Test
    void aKeysMuteCancelsOnlyWhatThatKeyAskedForBeforeIt() {
        farm.answers("/page", AWAY);
        farm.fire(RAISED, "7", "page");
        farm.fire(RAISED, "8", "page");
        Signal.Final overtaken = farm.alarm(REMINDER, "7", "stop");
        Signal.Cancel mute = farm.cancellation("7", Reason.MUTED);
        farm.runFor(Duration.ofMinutes(1));

        farm.site.publish(Topic.SIGNALS, mute);
        farm.send("1", overtaken);
        farm.fire(REMINDER, "7", "stop");
        farm.site.publish(Topic.SIGNALS, mute);
        farm.answers("/page", OK);
        farm.settle();

        assertThat(farm.statuses())
                .containsExactly("page cancelled", "page succeeded", "stop cancelled", "stop succeeded");
    }

    @Test
    void aPeerTakesOverTheRunOfAProducerThatStops() {
        farm.fire("7", "water");
        farm.awaitHit("/on");

        stop(List.of(farm.holder()));
        assertThat(farm.paths()).containsExactly("/on");
        farm.runFor(Duration.ofMinutes(5));

        assertThat(farm.outcomes()).containsExactly("water succeeded");
    }

    @ParameterizedTest
    @ValueSource(strings = {"together", "in turn", "without the broker", "in mid-call"})
    void theLastProducerToStopRunsFinallyFirst(String how) {
        farm.delays("/on", how.equals("in mid-call") ? 9_900 : 20);
        farm.fire("7", "water");
        farm.awaitHit("/on");
        farm.world.runFor(100);
        if (how.equals("without the broker")) {
            farm.site.broker.stop();
        }

        if (how.equals("in turn")) {
            stop(List.of(farm.holder()));
        }
        stop(farm.producers().stream().filter(one -> one.life().isRunning()).toList());

        assertThat(farm.paths()).startsWith("/on", "/off").doesNotContain("/page");
        farm.site.broker.start();
        farm.producers().forEach(Machine::start);
        assertThat(farm.outcomes()).containsExactly("water cancelled");
        assertThat(farm.hits("/on")).hasSize(1);
    }

    @Test
    void aLockoutKeepsItsWaitThroughAStop() {
        farm.define("water", LONG + ", 'interruptible': false");
        farm.fire("7", "water");
        farm.awaitHit("/on");

        stop(farm.producers());
        farm.producers().forEach(Machine::start);
        farm.runFor(Duration.ofMinutes(5));

        assertThat(farm.outcomes()).containsExactly("water succeeded");
        assertThat(farm.awaitHit("/off").at() - farm.hits.get(0).at()).isBetween(330_000L, 330_200L);
    }

    @Test
    void aStopSkipsAWaitInFinallyThatWouldOutlastIt() {
        farm.define("water", "'steps': [/on, {'wait': '1h'}], 'finally': [/valve, {'wait': '1m'}, /off]");
        farm.fire("7", "water");
        farm.awaitHit("/on");

        stop(farm.producers());

        assertThat(farm.paths()).startsWith("/on", "/valve").endsWith("/off");
    }

    /** Each exits as soon as it has drained, or when its ten seconds are up. */
    private void stop(List<Machine> machines) {
        machines.forEach(one -> SimulatedProducer.on(one).producer().beginToStop());
        for (int i = 0; i < 500; i++) {
            farm.world.runFor(20);
            machines.stream()
                    .filter(one -> SimulatedProducer.on(one).producer().isDrained())
                    .forEach(one -> one.life().kill());
            if (machines.stream().allMatch(one -> one.life().isDead())) {
                break;
            }
        }
        machines.forEach(one -> one.life().kill());
    }
}
