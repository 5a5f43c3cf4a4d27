package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.rule.Decision;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.message.LogRecord;
import io.meerkat.model.message.Stamp;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A restored engine takes the long way with each source's first event, so one that is restored before each batch never skims. */
class SkimmingTest {
    private static final List<String> RULES = List.of(
            "pattern: [{name: a, type: t, where: v > 7 && w > 4, times: 2, repeatContiguity: strict}]",
            "within: 3s, pattern: [{name: a, type: t, where: v > 8}, {name: b, type: t, where: v < 1}]",
            "within: 2s, pattern: [{name: a, type: t, where: v > 8}, {name: b, type: t, where: v < 1, not: true}]",
            "maxKeys: 3, pattern: [{name: a, type: t, where: v > 8}, {name: b, type: t, where: v > 7, contiguity: strict}]",
            "pattern: [{name: a, type: t, where: v > 7}, {name: b, type: u, where: v > 6, contiguity: strict}]");

    @Test
    void ordinaryReadingsLeaveTheSameStateByEitherWay() {
        int matches = 0;
        for (int seed = 0; seed < 60; seed++) {
            Engine skimming = Engine.live();
            Engine plodding = Engine.live();
            for (LogRecord record : log(new Dice(seed))) {
                plodding = Site.restored(plodding);
                List<Decision> decisions = skimming.apply(record);

                assertThat(decisions).as("seed %s", seed).isEqualTo(plodding.apply(record));
                assertThat(Site.snapshot(skimming)).as("seed %s", seed).isEqualTo(Site.snapshot(plodding));
                matches += decisions.size();
            }
        }
        assertThat(matches).isGreaterThan(200);
    }

    private static List<LogRecord> log(Dice dice) {
        List<LogRecord> log = new ArrayList<>(List.of(LogRecord.Budget.LEAST, rule(dice, 0), rule(dice, 1)));
        long elapsed = 0;
        long sent = 0;
        for (int i = 2; i <= 250; i++) {
            elapsed += dice.oneIn(100) ? 9000 : dice.below(300);
            var stamp = new Stamp("receiver", Site.START + elapsed, elapsed, List.of());
            List<Reading> readings = Stream.of("s0", "s1", "s2", "s3", "long".repeat(20))
                    .filter(source -> dice.oneIn(2))
                    .map(source -> reading(dice, source, stamp.wall()))
                    .toList();
            log.add(new LogRecord.EventBatch(stamp, sent, readings, !dice.oneIn(10)));
            sent += readings.size();
            if (dice.oneIn(150)) {
                log.add(dice.oneIn(2) ? rule(dice, i) : new LogRecord.Retire("c" + i, null, "s" + dice.below(4)));
            }
        }
        return log;
    }

    private static LogRecord rule(Dice dice, int revision) {
        return LogRecord.DefinitionChange.put(
                "%05d".formatted(revision),
                Site.definition("name: r" + revision % 2 + ", " + RULES.get(dice.below(RULES.size()))));
    }

    private static Reading reading(Dice dice, String source, long now) {
        Object[] values = {(double) dice.below(10), dice.oneIn(30) ? "err" : (double) dice.below(10)};
        return new Reading(
                dice.oneIn(30) ? "id" + dice.below(3) : null,
                dice.oneIn(8) ? "u" : "t",
                source,
                dice.oneIn(6) ? null : dice.oneIn(40) ? 0 : now - (dice.oneIn(10) ? dice.below(3000) : 0),
                Fields.of(dice.oneIn(30) ? List.of("v") : List.of("v", "w"), values));
    }
}
