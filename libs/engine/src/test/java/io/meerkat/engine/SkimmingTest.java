package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.rule.Decision;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.model.message.LogRecord;
import io.meerkat.model.message.Stamp;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A restored engine takes the long way with its first event, so one that is restored before each never skims. */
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
        for (int seed = 0; seed < 40; seed++) {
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
        List<LogRecord> log = new ArrayList<>(List.of(LogRecord.Budget.LEAST, rule(dice, 0)));
        long elapsed = 0;
        for (int i = 1; i <= 400; i++) {
            elapsed += dice.oneIn(100) ? 9000 : dice.below(300);
            var stamp = new Stamp("receiver", Site.START + elapsed, elapsed, List.of());
            log.add(new LogRecord.EventBatch(stamp, i, List.of(reading(dice, stamp.wall())), !dice.oneIn(10)));
            if (dice.oneIn(150)) {
                log.add(dice.oneIn(2) ? rule(dice, i) : new LogRecord.Retire("c" + i, null, "s" + dice.below(4)));
            }
        }
        return log;
    }

    private static LogRecord rule(Dice dice, int revision) {
        return LogRecord.DefinitionChange.put(
                "%05d".formatted(revision), Site.definition("name: r, " + RULES.get(dice.below(RULES.size()))));
    }

    private static Reading reading(Dice dice, long now) {
        Object[] values = {(double) dice.below(10), dice.oneIn(30) ? "err" : (double) dice.below(10)};
        return new Reading(
                dice.oneIn(30) ? "id" + dice.below(3) : null,
                dice.oneIn(8) ? "u" : "t",
                dice.oneIn(10) ? "long".repeat(20) : "s" + dice.below(4),
                dice.oneIn(6) ? null : dice.oneIn(40) ? 0 : now - (dice.oneIn(10) ? dice.below(3000) : 0),
                Fields.of(dice.oneIn(30) ? List.of("v") : List.of("v", "w"), values));
    }
}
