package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.rule.Diagram;
import io.meerkat.engine.testing.Dice;
import io.meerkat.engine.testing.Site;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DiagramTest {
    @Test
    void aPatternHasAStateWhereverARunCanWait() {
        Site site = Site.with("""
                name: r, within: 1h, pattern: [{name: a, type: t, where: v > 5}, {name: n, type: u, not: true},
                {name: b, type: t, where: v < 0, times: 2, repeatContiguity: strict}, {name: c, type: w}]""");
        site.receives("t", "one", "v: 6");
        site.receives("t", "two", "v: 6");
        site.receives("t", "two", "v: 7");
        site.receives("t", "one", "v: -1");

        assertThat(states(site, null)).containsExactly("start 0", "a 2", "b 1", "match 0");
        assertThat(states(site, "one")).containsExactly("start 0", "a 0", "b 1", "match 0");
        assertThat(edges(site))
                .containsExactly(
                        "0-1 t where v > 5",
                        "1-2 t where v < 0, with no u before",
                        "2-2 again, straight after, 2 in all",
                        "2-3 w");
    }

    @Test
    void anOptionalStepCanBePassedAndAnAbsenceEndsByTime() {
        Site site = Site.with(
                "name: r, within: 5m, pattern: [{name: a, type: t, optional: true}, {name: b, type: u}, {name: n, type: w, not: true}]");

        assertThat(edges(site)).containsExactly("0-1 t", "0-2 u", "1-2 u", "2-3 no w within 5m");
    }

    @Test
    void aConditionCountsItsKeysAtEachStage() {
        Site site = Site.with("name: r, type: t, when: v > 8, for: 1m, clear: v < 6, clearFor: 1m");
        List.of("raised", "clearing").forEach(key -> site.receives("t", key, "v: 9"));
        site.waits("61s");
        site.receives("t", "clearing", "v: 5");
        site.receives("t", "holding", "v: 9");
        List.of("normal", "also").forEach(key -> site.receives("t", key, "v: 1"));

        assertThat(states(site, null)).containsExactly("normal 2", "holding 1", "alarm 1", "clearing 1");
        assertThat(edges(site)).contains("0-1 t where v > 8", "1-2 for 1m", "2-3 v < 6", "3-0 for 1m");
    }

    @Test
    void aSilenceCountsExpectedKeysAndADisabledRuleNone() {
        Site site = Site.with("name: r, type: t, silentFor: 10s, expect: [ghost]");
        site.waits("11s");
        site.receives("t", "s", "v: 1");
        assertThat(states(site, null)).containsExactly("reporting 1", "alarm 1");

        site.registers("name: r, type: t, silentFor: 10s, enabled: false");
        assertThat(states(site, null)).containsExactly("reporting 0", "alarm 0");
    }

    @Test
    void everyStateOfAnyPatternLeadsOnAndEveryRunIsInOne() {
        for (int seed = 0; seed < 300; seed++) {
            var dice = new Dice(seed);
            String pattern = dice.pattern();
            Site site = Site.with("name: r, " + pattern);
            for (int i = 0; i < 6; i++) {
                site.receives(true, dice.reading(null, "s", null));
            }
            Diagram diagram = site.engine().inspect().diagram("r", null).orElseThrow();
            int last = diagram.states().size() - 1;

            assertThat(diagram.states().stream().mapToInt(Diagram.State::count).sum())
                    .as(pattern)
                    .isEqualTo(site.status("r").openRuns());
            assertThat(diagram.edges().stream()
                            .filter(edge -> edge.to() > edge.from())
                            .map(Diagram.Edge::from)
                            .distinct())
                    .as(pattern)
                    .hasSize(last);
        }
    }

    private static Stream<String> states(Site site, String key) {
        return site.engine().inspect().diagram("r", key).orElseThrow().states().stream()
                .map(state -> state.name() + " " + state.count());
    }

    private static Stream<String> edges(Site site) {
        return site.engine().inspect().diagram("r", null).orElseThrow().edges().stream()
                .map(edge -> edge.from() + "-" + edge.to() + " " + edge.label());
    }
}
