package io.meerkat.system.releases;

import static io.meerkat.system.releases.Api.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.testing.Target;
import io.meerkat.system.deployment.Site;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The part of the {@link Story} that releases have told since 0.2.0. {@link DepotSequel} says how it must go on. */
final class Depot {
    static final String DEFINITIONS = """
            /sites/depot          {zone: Asia/Tokyo, holidays: ["12-25"]} # Nine hours ahead, all year.
            /tables/assets        {rows: [{source: f1, building: north, product: ice}, {source: f2, building: north, product: ice}, {source: meter, building: north}, {source: f3, building: south, product: ice}]}
            /tables/products      {by: product, rows: [{product: ice, limit: -18}, {product: fish, limit: -22}]}
            /tables/beacons       {rows: [{source: buoy}]}
            /derived/scales       {type: kiln, fields: {fahrenheit: celsius * 1.8 + 32}}
            /models/rig           {type: rig, features: [current], method: normal}
            /models/lamp          {type: lamp, features: [lux], fallback: {lux: 1000}}
            /actions/staff        {http: {url: "TARGET/staff"}}
            /actions/manager      {http: {url: "TARGET/manager"}}
            /actions/flood        {steps: [{http: {url: "TARGET/open"}}, {wait: 1d}], finally: [{http: {url: "TARGET/shut"}}], lock: main}
            /actions/rinse        {http: {url: "TARGET/rinse"}, lock: main, expiresAfter: 30d}
            /actions/dose         {http: {url: "TARGET/dose"}, limit: {runs: 1, per: 30d}}
            /actions/fan          {steps: [{http: {url: "TARGET/fan-on"}}, {wait: 30d}], finally: [{http: {url: "TARGET/fan-off"}}], endOnClear: true}
            /routes/cellar        {rules: [flooded], wait: 0s, steps: [staff, {action: manager, after: 1d}]}
            /sinks/alerts         {alertmanager: {url: "TARGET/alertmanager", every: 1s}, rules: [thawing]}
            /rules/power-out      {type: mains, when: volts < 100}
            /rules/thawing        {type: frost, when: celsius > limit, inhibitedBy: [{rule: power-out, on: [building]}], actions: [page]}
            /rules/hot            {type: kiln, when: fahrenheit > 200, message: "{fahrenheit} F at {hour(time)}"}
            /rules/muggy          {type: climate, when: celsius > 25 && humidity > 70, carry: 30d, message: "{celsius} C, {humidity} %"}
            /rules/parched        {type: probe, per: [bed], when: count(moisture < 25 across source within 30d) >= 3, message: "mean {avg(moisture across source within 30d)}"}
            /rules/worked         {type: motor, when: has(report), message: "{duration(amps > 0 over 30d)} {integral(amps over 30d)} {timeAvg(amps over 30d)} {increase(turns over 30d)} {sum(turns over today)}"}
            /rules/odd            {type: rig, when: unusual("rig") > 1, message: 'odd {unusual("rig").feature}'}
            /rules/bright         {pattern: [{name: it, type: lamp, where: has(mark) && lux > threshold("lamp").lux}], lateness: 1d, message: "bright {it.mark}"}
            /rules/unlit          {type: beacon, silentFor: 30d, expect: {table: beacons}}
            /rules/flooded        {type: cellar, when: wet}
            /rules/field          {pattern: [{name: it, type: drought}], actions: [flood]}
            /rules/tray           {pattern: [{name: it, type: dirt}], actions: [rinse]}
            /rules/sour           {pattern: [{name: it, type: acid}], actions: [dose]}
            /rules/fumes          {type: gas, when: ppm > 50, actions: [fan]}
            """;

    /** Beside the versions of its definitions. */
    static final List<String> ROUTES = List.of(
            "/tables/products/rows",
            "/baselines?model=rig",
            "/thresholds?model=lamp",
            "/models/lamp/thresholds/history?key=hall",
            "/executions?status=cancelled",
            "/executions?rule=manual/staff",
            "/excursions?rule=muggy",
            "/excursions?rule=thawing",
            "/audit");

    /** Ten in the morning in UTC, and seven in the evening at the site. */
    static final Instant START = Instant.parse("2020-03-02T10:00:00Z");

    private Depot() {}

    /** Whether the release that gave the answers told this part. */
    static boolean isIn(Answers answers) {
        return answers.lists().containsKey("/sites/depot/versions");
    }

    static String at(Duration afterStart) {
        return "\"time\": \"" + START.plus(afterStart) + "\"";
    }

    static void tell(Api site, Target target) {
        site.post("/tables/products/row?key=ice", "{cells: {limit: -20}}");
        leaveSummariesOpen(site);
        learn(site);
        leaveAlarmsStanding(site, target);
        leaveActionsWaiting(site, target);
        // A sink is stuck after a minute. If that were not waited for, it would depend on the machine's speed.
        eventually(() -> assertThat(Site.each("rule", site.list("/alarms?own=true")))
                .containsExactlyInAnyOrder("meerkat.action-failed", "meerkat.sink-stuck"));
        eventually(() ->
                assertThat(site.list("/composites?rule=meerkat.sink-stuck")).isNotEmpty());
    }

    private static void leaveSummariesOpen(Api site) {
        site.send("climate", "loft", "\"celsius\": 29");
        site.send("probe", "a", "\"bed\": 1", "\"moisture\": 10");
        site.send("probe", "b", "\"bed\": 1", "\"moisture\": 14");
        site.send("motor", "mill", at(Duration.ZERO), "\"amps\": 4", "\"turns\": 100");
        site.send("motor", "mill", at(Duration.ofHours(1)), "\"amps\": 0", "\"turns\": 130");
    }

    /** The lamp's threshold goes from 1,000 to 50 between two equal readings, which both wait out a lateness. */
    private static void learn(Api site) {
        site.post("/models/rig/history", readings("rig", "pump", 200, i -> "\"current\": " + (60 + i * 7 % 11)));
        IntFunction<String> lux =
                i -> "\"lux\": " + (19 + i % 2 * 60 + i % 3) + (i == 5 || i == 119 ? ", \"mark\": " + i : "");
        site.request("POST", "/events?upload=true", readings("lamp", "hall", 120, lux))
                .expect(202);
    }

    /** One a minute. */
    private static String readings(String type, String source, int count, IntFunction<String> fields) {
        return IntStream.range(0, count)
                .mapToObj(i -> "{\"type\": \"%s\", \"source\": \"%s\", %s, %s}"
                        .formatted(type, source, at(Duration.ofMinutes(i)), fields.apply(i)))
                .collect(joining("\n"));
    }

    private static void leaveAlarmsStanding(Api site, Target target) {
        site.send("climate", "attic", "\"celsius\": 30", "\"humidity\": 80");
        site.send("climate", "attic", "\"celsius\": 20");
        site.send("mains", "meter", "\"volts\": 0");
        site.send("frost", "f1", "\"celsius\": -15");
        Stream.of(-17, -9, -16).forEach(celsius -> site.send("frost", "f3", "\"celsius\": " + celsius));
        site.send("cellar", "west", "\"wet\": true");
        eventually(() -> assertThat(site.list("/alarms?rule=thawing")).hasSize(2));
        site.post("/alarms/ack", "{key: f3, note: the door was ajar, verdict: false-alarm}");
        site.post("/mutes?field=source&value=f2&for=30d&reason=repair", "");
        eventually(() -> {
            assertThat(target.received("/staff")).hasSize(1);
            assertThat(target.received("/alertmanager")).isNotEmpty();
            assertThat(site.list("/excursions?rule=thawing&key=f3").toString()).contains("ajar");
        });
    }

    private static void leaveActionsWaiting(Api site, Target target) {
        site.request("POST", "/actions/staff/run?key=trial", "").expect(202);
        site.send("acid", "vat");
        site.send("gas", "shop", "\"ppm\": 60");
        site.send("drought", "meadow");
        eventually(() -> assertThat(target.received("/open")).hasSize(1));
        site.send("dirt", "kept");
        site.send("dirt", "dropped");
        eventually(() -> assertThat(site.list("/executions?rule=tray")).hasSize(2));
        String dropped = Site.each("id", site.list("/executions?key=dropped")).get(0);
        assertThat(site.request("POST", "/executions/" + dropped + "/cancel", "")
                        .status())
                .isBetween(200, 202);
        eventually(() -> {
            assertThat(Site.each("status", site.list("/executions?rule=tray"))).containsExactly("pending", "cancelled");
            Stream.of("manual/staff", "sour", "route/cellar", "thawing")
                    .forEach(rule -> assertThat(Site.each("status", site.list("/executions?rule=" + rule)))
                            .containsExactly("succeeded"));
            Stream.of("flood", "fan")
                    .forEach(action -> assertThat(site.list("/executions?action=" + action))
                            .singleElement()
                            .matches(run -> run.has("waitingUntil")));
        });
    }
}
