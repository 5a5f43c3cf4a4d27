package io.meerkat.system.releases;

import static io.meerkat.system.releases.Api.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.testing.Target;
import io.meerkat.system.deployment.Site;
import java.time.Duration;
import java.util.List;

/** How the {@link Depot} must go on. It adds what must follow to the lists of the {@link Sequel}, which allows nothing else. */
final class DepotSequel {
    private final Api site;
    private final Target target;
    private final List<String> composites;
    private final List<String> calls;

    DepotSequel(Api site, Target target, List<String> composites, List<String> calls) {
        this.site = site;
        this.target = target;
        this.composites = composites;
        this.calls = calls;
    }

    void check() {
        assertThat(site.get("/sites/depot").toString()).contains("Nine hours ahead");
        ownAlarmsStand();
        aSinkTellsTheActiveAlarmAgain();
        summariesAndLastValuesRemember();
        modelsRemember();
        alarmsRunTheirCourse();
        aRouteEscalates();
        locksAndLimitsHold();
    }

    /** The other is inhibited. */
    private void aSinkTellsTheActiveAlarmAgain() {
        eventually(() -> assertThat(target.received(Sequel.REPEATING)).isNotEmpty());
        assertThat(Site.json(target.received(Sequel.REPEATING).get(0).body()).findValuesAsString("key"))
                .containsExactly("f3");
    }

    private void summariesAndLastValuesRemember() {
        site.send("kiln", "oven", Depot.at(Duration.ZERO), "\"celsius\": 100");
        site.send("climate", "loft", "\"humidity\": 85");
        site.send("probe", "c", "\"bed\": 1", "\"moisture\": 24");
        site.send("motor", "mill", Depot.at(Duration.ofHours(100)), "\"amps\": 0", "\"turns\": 150", "\"report\": 1");
        site.send("beacon", "buoy", "\"lit\": true");
        composites.addAll(List.of("212 F at 19", "29 C, 85 %", "mean 16", "1h 14400 0.04 50 150"));
    }

    private void modelsRemember() {
        site.send("rig", "pump", "\"current\": 65");
        site.send("rig", "pump", "\"current\": 200");
        composites.addAll(List.of("odd current", "bright 119"));
    }

    /** Only the changed row's limit keeps f3 active at -19. The muted f2 stays quiet. */
    private void alarmsRunTheirCourse() {
        assertThat(site.list("/mutes"))
                .anyMatch(mute -> mute.path("reason").asString("").equals("repair"));
        site.send("frost", "f2", "\"celsius\": -5");
        site.send("mains", "meter", "\"volts\": 230");
        site.send("frost", "f3", "\"celsius\": -19");
        site.send("frost", "f3", "\"celsius\": -21");
        composites.addAll(List.of("power-out cleared for meter", "thawing reminder for f1", "thawing cleared for f3"));
        calls.add("/page thawing f1");
        eventually(() -> assertThat(site.list("/composites?rule=thawing&key=f3"))
                .last()
                .satisfies(clear -> {
                    assertThat(clear.path("state").asString()).isEqualTo("cleared");
                    assertThat(clear.findValue("celsius").asInt()).isEqualTo(-21);
                    assertThat(clear.required("excursion").toString()).contains("-9");
                    assertThat(clear.requiredAt("/acknowledgement/verdict").asString())
                            .isEqualTo("false-alarm");
                }));
        eventually(() -> assertThat(site.list("/excursions?rule=thawing&key=f3"))
                .singleElement()
                .matches(excursion -> excursion.hasNonNull("end")));
    }

    /** The staff were told of the raise before, so they hear only of the clear. */
    private void aRouteEscalates() {
        eventually(() -> assertThat(target.received("/manager")).hasSize(1));
        site.send("cellar", "west", "\"wet\": false");
        composites.add("flooded cleared for west");
        calls.addAll(List.of("/manager flooded cellar", "/manager flooded cellar", "/staff flooded cellar"));
    }

    private void locksAndLimitsHold() {
        site.send("acid", "vat");
        site.send("gas", "shop", "\"ppm\": 5");
        composites.addAll(
                List.of("sour matched for vat", "meerkat.action-refused raised for dose", "fumes cleared for shop"));
        calls.addAll(List.of("/shut field meadow", "/rinse tray kept", "/fan-off fumes shop"));
        eventually(() -> {
            assertThat(Site.each("status", site.list("/executions?rule=sour"))).containsExactly("succeeded", "refused");
            assertThat(target.received("/").stream().map(Target.Received::target))
                    .containsSubsequence("/shut", "/rinse");
        });
    }

    /** A report lapses only in time in which the site is listening. */
    private void ownAlarmsStand() {
        eventually(() -> assertThat(Site.each("rule", site.list("/alarms?own=true")))
                .containsExactly("meerkat.action-failed", "meerkat.sink-stuck"));
    }
}
