package io.meerkat.producer.acting;

import static io.meerkat.connectors.core.CallResult.answered;
import static io.meerkat.model.event.CompositeEvent.State.CLEARED;
import static io.meerkat.model.event.CompositeEvent.State.RAISED;
import static io.meerkat.producer.acting.Farm.AWAY;
import static io.meerkat.producer.acting.Farm.OK;
import static io.meerkat.producer.acting.Farm.WATERING;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.Topic;
import io.meerkat.messages.Signal.Cancel.Reason;
import io.meerkat.producer.acting.Farm.Hit;
import io.meerkat.producer.testing.SimulatedProducer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A pump is neither left on nor started unwanted when a failing relay meets something else. All times are simulated. */
class PumpSafetyTest {
    private final Farm farm = new Farm(8, 1);

    @BeforeEach
    void define() {
        farm.define("water", WATERING);
        farm.define("spare", "'steps': [/spare, {'wait': '30s'}], 'finally': [/rest]");
    }

    @AfterEach
    void close() {
        farm.close();
    }

    @Test
    void aCleanStopTriesAnOwedFinallyWithoutWaitingOutItsPause() {
        farm.answers("/off", AWAY);
        farm.fire("7", "water");
        farm.runFor(Duration.ofMinutes(10));
        farm.hits.clear();
        farm.awaitHit("/off");
        farm.world.runFor(1_000);
        farm.answers("/off", OK);

        Producer producer = SimulatedProducer.on(farm.holder()).producer();
        producer.beginToStop();
        farm.world.runFor(20);
        farm.world.runUntil(producer::isDrained, 10_000);

        assertThat(farm.hits("/off")).extracting(Hit::answer).contains(OK);
    }

    @Test
    void noSparePumpStartsAsTheFallbackOfARuleThatWasDeleted() {
        farm.define("water", WATERING + ", 'fallback': 'spare'");
        farm.answers("/on", answered(500));
        farm.fire("7", "water");
        farm.awaitHit("/on");

        farm.site.publish(Topic.SIGNALS, farm.cancellation(null, Reason.DELETED));
        farm.settle();

        assertThat(farm.paths()).doesNotContain("/spare");
    }

    @Test
    void norForOldReadingsWhoseClearComesLaterInTheUpload() {
        farm.define("ask", "'steps': [/ask], 'fallback': 'spare'");
        farm.answers("/ask", answered(404));
        long lastWeek = farm.now() - Duration.ofDays(7).toMillis();
        farm.send("1", farm.signal("dry", RAISED, "7", lastWeek, "ask"));
        farm.world.runFor(1_000);
        farm.send("1", farm.signal("dry", CLEARED, "7", lastWeek));
        farm.settle();

        assertThat(farm.paths()).doesNotContain("/spare");
    }

    @Test
    void aRunThatWasPassedByTheNextOneStillOwesItsOwnFinally() {
        farm.answers("/on", AWAY, AWAY, AWAY, AWAY, AWAY, OK);
        farm.answers("/off", OK, AWAY);
        farm.fire(RAISED, "7", "water", "water");
        farm.runFor(Duration.ofMinutes(3));

        farm.answers("/off", OK);
        farm.settle();

        List<String> landed = farm.hits.stream()
                .filter(hit -> hit.answer().equals(OK))
                .map(Hit::path)
                .toList();
        assertThat(landed).endsWith("/off");
    }
}
