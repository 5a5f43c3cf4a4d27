package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.engine.alarm.Alarm;
import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.testing.Site;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.routing.Quiet;
import io.meerkat.messages.routing.RouteNews;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InhibitionTest {
    private static final String ASSETS = "kind: table, name: assets, rows: [{source: f1, building: north},"
            + " {source: f2, building: south}, {source: m1, building: north}, {source: m2, building: south}]";
    private static final String POWER = "name: power-out, type: mains, when: volts < 100";
    private static final String WARM = "name: warm, type: t, when: c > 8, actions: [page], onClear: [relax]";
    private static final String INHIBITED = WARM + ", inhibitedBy: [{rule: power-out, on: [building]}]";

    @Test
    void anAlarmIsQuietWhileItsBuildingHasNoPowerAndHeardAfterwards() {
        Site site = Site.with(
                ASSETS, POWER, INHIBITED + ", remind: 10m, onRemind: [nag]", "kind: route, name: all, steps: [page]");
        site.receives("mains", "m1", "volts: 0");
        site.receives("t", "f1", "c: 9");
        site.receives("t", "f2", "c: 9");
        site.receives("t", "f2", "c: 1");
        site.waits("25m");
        site.restores();

        assertThat(calls(site)).containsExactly("page f2", "relax f2");
        assertThat(alarm(site, "f1").inhibitedBy()).isEqualTo("power-out");
        assertThat(site.why("warm", "f1")).contains("kept quiet while power-out is active");

        site.receives("mains", "m1", "volts: 230");
        site.waits("10m");
        site.receives("t", "f1", "c: 1");

        assertThat(calls(site)).containsExactly("page f2", "relax f2", "page f1", "nag f1", "relax f1");
        assertThat(site.story()).contains("warm f1 reminder 10:25", "warm f1 reminder 10:35");
        assertThat(site.decisions(Decision.Routed.class))
                .map(Decision.Routed::news)
                .anyMatch(news -> news instanceof RouteNews.Covered raise && raise.quiet() == Quiet.INHIBITED)
                .anyMatch(news -> news instanceof RouteNews.Quieted change && change.quiet() == null);
    }

    @Test
    void sinksAreToldWheneverAnActiveAlarmGoesQuietOrIsToBeHeardEvenIfItRunsNoActions() {
        Site site = Site.with(ASSETS, POWER, INHIBITED);
        site.receives("mains", "m1", "volts: 0");
        site.receives(false, Site.reading(null, "t", "f1", site.now(), "c: 9"));
        site.receives("mains", "m1", "volts: 230");
        site.commands(new LogRecord.Acknowledge("ack", alarm(site, "f1").id()));
        site.commands(new LogRecord.Mute("mute", "warm", null, 60_000));
        site.receives("mains", "m1", "volts: 0");
        site.waits("2m");
        site.receives("mains", "m1", "volts: 230");
        site.engine().inspect().setup().definitions().forEach(entry -> site.applies(entry.restated()));

        assertThat(calls(site)).isEmpty();
        assertThat(site.decisions(Decision.Noticed.class))
                .filteredOn(told -> told.rule().equals("warm"))
                .allMatch(told -> told.alarmId().equals(alarm(site, "f1").id()))
                .map(told -> told.notice().name())
                .containsExactly("HEARD", "MUTED", "MUTED", "INHIBITED", "HEARD", "HEARD");
    }

    @Test
    void anAlarmThatWasNeverHeardClearsInSilenceAndOneThatWasHeardDoesNot() {
        Site site = Site.with(ASSETS, POWER, INHIBITED + ", remind: 1m, onRemind: [nag]");
        site.receives("t", "f1", "c: 9");
        site.receives("mains", "m1", "volts: 0");
        site.waits("5m");
        site.receives("t", "f1", "c: 1");
        site.receives("t", "f1", "c: 9");
        site.receives("t", "f1", "c: 1");

        assertThat(calls(site)).containsExactly("page f1", "relax f1");
    }

    @ParameterizedTest
    @CsvSource({"0s, true", "0s, false", "5m, true", "5m, false"})
    void oneReadingThatRaisesBothRulesPagesOnlyForTheInhibitor(String hold, boolean inhibitorFirst) {
        String hot = "name: hot, type: t, when: c > 20, actions: [run], for: " + hold;
        String warm = WARM + ", inhibitedBy: [{rule: hot, on: [source]}], for: " + hold;
        Site site = inhibitorFirst ? Site.with(hot, warm) : Site.with(warm, hot);
        site.receives("t", "f1", "c: 30");
        site.waits("6m");

        assertThat(calls(site)).containsExactly("run f1");
    }

    @Test
    void whateverTakesTheInhibitorAwayLetsTheAlarmBeHeard() {
        List<Consumer<Site>> ways = List.of(
                site -> site.deletes("power-out"),
                site -> site.registers(POWER + ", enabled: false"),
                site -> site.registers(WARM),
                site -> site.changesRow("assets", "f1", "building: south"),
                site -> site.changesRow("assets", "m1", null),
                site -> site.commands(new LogRecord.Retire("c", null, "m1")));
        for (var way : ways) {
            Site site = Site.with(ASSETS, POWER, INHIBITED);
            site.receives("mains", "m1", "volts: 0");
            site.receives("t", "f1", "c: 9");
            site.restores();
            way.accept(site);

            assertThat(calls(site)).as("way %d", ways.indexOf(way)).containsExactly("page f1");
        }
    }

    @Test
    void aMuteThatOutlastsTheInhibitorHoldsThePageUntilItsOwnEnd() {
        Site site = Site.with(ASSETS, POWER, INHIBITED);
        site.receives("mains", "m1", "volts: 0");
        site.receives("t", "f1", "c: 9");
        site.commands(new LogRecord.Mute("c", "warm", null, 60_000));
        site.receives("mains", "m1", "volts: 230");
        site.waits("2m");

        assertThat(site.story()).endsWith("warm f1 reminder 10:01");
        assertThat(calls(site)).containsExactly("page f1");
    }

    @Test
    void keysThatBothLackTheFieldDoNotInhibitEachOther() {
        Site site = Site.with(ASSETS, POWER, INHIBITED);
        site.receives("mains", "stray-meter", "volts: 0");
        site.receives("t", "stray", "c: 9");

        assertThat(calls(site)).containsExactly("page stray");
    }

    @Test
    void cyclesAreRefusedAndMistakesAreNamed() {
        Site site = Site.with(ASSETS, POWER, INHIBITED);
        site.registers(POWER + ", inhibitedBy: [{rule: warm, on: []}]");
        site.registers(WARM + ", inhibitedBy: [{rule: power-out, on: [bilding]}, {rule: power-ot, on: []}]");

        assertThat(site.engine().inspect().rule("power-out").orElseThrow().inhibitedBy())
                .isEmpty();
        assertThat(String.join("\n", site.explain("warm", null).warnings()))
                .contains("'building'", "no rule 'power-ot'");
        assertThatThrownBy(() -> Site.definition(WARM + ", inhibitedBy: [{rule: warm, on: []}]"))
                .hasMessageContaining("itself");
        assertThatThrownBy(() -> Site.definition(WARM + ", inhibitedBy: [{rule: power-out}]"))
                .hasMessageContaining("inhibitedBy[0].on");
    }

    /** A twin site without the inhibition says which alarms there are, and the flags are recomputed from its list. */
    @Test
    void inAnyOrderAnAlarmIsQuietExactlyWhileItsInhibitorStandsAndIsOtherwisePagedOnce() {
        int released = 0;
        for (int seed = 0; seed < 40; seed++) {
            Random random = new Random(seed);
            String timing = List.of("", ", for: 2s", ", clearFor: 1s, cooldown: 3s", ", lateness: 1s")
                    .get(seed % 4);
            Site site = Site.with(ASSETS, POWER, INHIBITED + timing);
            Site twin = Site.with(ASSETS, POWER, WARM + timing);
            Map<String, String> buildings =
                    new HashMap<>(Map.of("f1", "north", "f2", "south", "m1", "north", "m2", "south"));
            for (int step = 0; step < 80; step++) {
                int kind = random.nextInt(8);
                String number = String.valueOf(1 + random.nextInt(2));
                boolean bad = random.nextBoolean();
                String moved = (random.nextBoolean() ? "f" : "m") + number;
                for (Site each : List.of(site, twin)) {
                    switch (kind) {
                        case 0, 1 -> each.receives("mains", "m" + number, bad ? "volts: 0" : "volts: 230");
                        case 2, 3, 4 -> each.receives("t", "f" + number, bad ? "c: 9" : "c: 1");
                        case 5 -> each.waits("1s");
                        case 6 -> site.restores();
                        default -> {
                            buildings.put(moved, bad ? "north" : "south");
                            each.changesRow("assets", moved, "building: " + buildings.get(moved));
                        }
                    }
                }
                List<Alarm> expected = twin.engine().inspect().alarms();
                Set<String> dark = expected.stream()
                        .filter(alarm -> alarm.rule().equals("power-out"))
                        .map(alarm -> buildings.get(alarm.key()))
                        .collect(Collectors.toSet());
                List<Alarm> alarms = site.engine().inspect().alarms();
                assertThat(alarms)
                        .as("seed %d", seed)
                        .map(Alarm::id)
                        .isEqualTo(expected.stream().map(Alarm::id).toList());
                for (Alarm alarm : alarms.stream()
                        .filter(each -> each.rule().equals("warm"))
                        .toList()) {
                    long pages = site.decisions(Decision.Fired.class).stream()
                            .filter(fired -> alarm.id().equals(fired.composite().alarmId())
                                    && fired.actions().contains("page"))
                            .count();
                    boolean quiet = dark.contains(buildings.get(alarm.key()));
                    assertThat(alarm.inhibitedBy() != null).as("seed %d", seed).isEqualTo(quiet);
                    assertThat(pages).as("seed %d", seed).isBetween(quiet ? 0L : 1L, 1L);
                }
            }
            released += (int) site.story().stream()
                    .filter(line -> line.contains("reminder"))
                    .count();
        }
        assertThat(released).isGreaterThan(20);
    }

    private static Alarm alarm(Site site, String key) {
        return site.explain("warm", key).alarm();
    }

    private static List<String> calls(Site site) {
        return site.decisions(Decision.Fired.class).stream()
                .flatMap(fired -> fired.actions().stream()
                        .map(action -> action + " " + fired.composite().key()))
                .toList();
    }
}
