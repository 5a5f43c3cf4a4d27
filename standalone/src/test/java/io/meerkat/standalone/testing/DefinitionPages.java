package io.meerkat.standalone.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.connectors.testing.mqtt.Mosquitto;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The lists and pages of definitions: versions, dependants, tables, inputs, actions and routes. */
public abstract class DefinitionPages extends ConsolePages {
    protected DefinitionPages(Browser browser, URI address) {
        super(browser, address);
    }

    @Test
    public void everyKindHasAValidExampleAndCanBeFoundOpenedAndDeleted() {
        open("definitions");
        for (Kind kind : Kind.values()) {
            String example = (String) browser.runs("""
                    const { ABOUT } = await import("/console/definitions/kinds.js");
                    return (await import("/console/editor/examples.js")).EXAMPLES.get(ABOUT[arguments[0]].example).text;""", kind.spelling());
            assertThat(post("/checks", example)
                            .get("definitions")
                            .items(each -> each.get("kind").text()))
                    .contains(kind.spelling());
        }
        Map<String, String> bodies = Map.of(
                "actions", "http: {url: '" + address + "/'}",
                "derived", "type: found, fields: {twice: v * 2}",
                "inputs", "type: found",
                "models", "type: found, features: [v]",
                "routes", "rules: [never], steps: [nobody]",
                "rules", "type: found, when: v > 1",
                "sinks", "rules: [never], http: {url: '" + address + "/'}",
                "sites", "zone: UTC",
                "tables", "by: found, rows: []");
        assertThat(bodies).hasSameSizeAs(Kind.values());
        bodies.forEach((plural, body) -> {
            post("/" + plural, "{name: findable, description: '" + HOSTILE + "', " + body + "}");
            goesTo(plural + "?search=FINDAB");
            browser.clicks("a[href='#/" + plural + "/findable']");
            browser.sees("main", HOSTILE, "Definition, version 1", "Version 1 in force", "by admin");
            browser.finds("img[onerror]", 0);
            browser.clicks(".heading button[data-needs=admin]:last-of-type");
            browser.sees("dialog", "Delete findable?");
            browser.clicks("dialog .primary");
            browser.has("location.hash", "#/" + plural);
            assertThat(call("GET", "/" + plural + "/findable", "").statusCode()).isEqualTo(404);
        });
    }

    @Test
    public void aVersionShowsWhatItChangedAndCanBeRolledBackTo() {
        post("/actions", "{name: siren, http: {url: '" + address + "/first'}, expiresAfter: 1h}");
        post("/actions", "{name: siren, http: {url: '" + address + "/second'}, expiresAfter: 1h}");
        post("/rules", "{name: smoke, type: smoke, when: ppm > 9, actions: [siren]}");
        open("actions/siren");
        browser.sees(".dependants", "Rules", "smoke");

        browser.presses("Show changes of version 2");
        browser.sees(".diff del", "/first");
        browser.sees(".diff ins", "/second");
        browser.finds(".diff :is(del, ins)", 2);
        isTextAndFitsAPhone();
        browser.presses("Roll back to version 1");
        browser.sees("dialog ins", "/first");
        browser.presses("Roll back");

        browser.sees("main", "Definition, version 3", "Version 3 in force");
        assertThat(get("/actions/siren").get("http").get("url").text()).endsWith("/first");
        delete("/rules/smoke");
        delete("/actions/siren");
    }

    @Test
    public void anActionIsTestedAndARouteShowsItsOpenGroups() {
        post("/actions", "{name: bell, http: {method: GET, url: '" + address + "/?key={key}&wing={wing}'}}");
        open("actions/bell");
        browser.presses("Start for a key");
        browser.enters("dialog [name=key]", "hall", Keys.ENTER);
        browser.sees("dialog", "needs a value for {wing}");
        browser.enters("dialog [name='field:wing']", "east", Keys.ENTER);
        browser.sees(".executions", "hall", "succeeded");

        post("/actions", "{name: bell, http: {method: GET, url: '" + address + "/'}}");
        browser.presses("Send a test message");
        browser.presses("Send");
        browser.finds(".executions > li", 2);

        post("/routes", "{name: porter, rules: [flood], groupBy: [source], wait: 0s, steps: [bell]}");
        post("/rules", "{name: flood, type: flood, when: wet}");
        post("/events", Json.write(Map.of("type", "flood", "source", HOSTILE, "wet", true)));
        goesTo("routes/porter");
        browser.sees("td", HOSTILE, "1 unanswered", "bell");
        isTextAndFitsAPhone();
        List.of("/routes/porter", "/rules/flood", "/actions/bell").forEach(this::delete);
    }

    @Test
    public void anMqttInputThatRejectsEverythingComesFirstAndShowsWhy() throws IOException {
        try (var mosquitto = new Mosquitto(dir.resolve("mosquitto")).start()) {
            String from = "from: {mqtt: {url: '" + mosquitto.url() + "', topic: 'hives/+'}}";
            post("/inputs", "{name: a-posted, type: hive}");
            post("/inputs", "{name: hives, type: hive, source: '{hive}', " + from + "}");
            open("inputs/hives");
            browser.sees(".facts", "connected", "no reading yet");

            mosquitto.publish("hives/1", Json.write(Map.of("box", HOSTILE, "kg", 41.125)), false);
            browser.sees(".rejected", "hives/1", "no value for 'hive'", HOSTILE);
            isTextAndFitsAPhone();
            goesTo("inputs");
            browser.sees("tbody tr:first-child", "hives", "rejecting", "no value for 'hive'");

            post("/inputs", "{name: hives, type: hive, source: '{box}', " + from + "}");
            browser.clicks("tbody a[href$=hives]");
            browser.sees(".facts", "no reading yet");
            mosquitto.publish("hives/1", Json.write(Map.of("box", HOSTILE, "kg", 41.125)), false);
            browser.sees(".arrivals:not(.rejected)", HOSTILE, "kg 41.125");
            browser.sees(".facts", "receiving");
            browser.finds("main [role=alert]", 0);
            delete("/inputs/hives");
        }
        post("/inputs/a-posted/events", "[{\"kg\": 1}, {\"kg\": 2}]");
        assertThat(call("POST", "/inputs/a-posted/events", "{\"kg").statusCode())
                .isEqualTo(400);
        Node posted = get("/inputs/a-posted/arrivals").get("activity");
        assertThat(posted.object()).containsAllEntriesOf(Map.of("messages", 2.0, "events", 2.0, "rejected", 1.0));
        delete("/inputs/a-posted");
    }

    @Test
    public void aTableIsUploadedAndEditedAsAGrid() throws IOException {
        String rows = "source;vat;most\n007;" + HOSTILE + ";4,5\nv-2;second;6\n";
        post("/rules", "{name: vat-warm, type: vat, when: celsius > most}");
        open("tables");
        browser.presses("Upload a file");
        browser.enters(
                "dialog [type=file]",
                Files.writeString(dir.resolve("vats.csv"), rows).toString());
        browser.enters("dialog [name=table]", "vats", Keys.ENTER);
        browser.sees("main", "2 rows");
        browser.sees(".dependants", "vat-warm");
        isTextAndFitsAPhone();

        browser.replaces(cell("most of 007"), "3,5" + Keys.ENTER);
        browser.sees("#notices", "3,5 would be text");
        browser.replaces(cell("most of 007"), "3.5" + Keys.ARROW_DOWN + "7");
        browser.sees(".unsaved", "2 changed rows");
        post("/events", "{\"type\": \"vat\", \"source\": \"007\", \"celsius\": 4}");
        post("/tables/vats/row?key=v-2", "{cells: {most: 9, vat: renamed}}");
        browser.enters(cell("most of v-2"), Keys.ENTER);
        browser.sees("dialog", "someone has set most of v-2 to 9", "vat-warm");
        browser.presses("Save anyway");
        browser.finds(".unsaved", 0);
        assertThat(list("/tables/vats/rows"))
                .extracting(row -> row.get("cells").object())
                .containsExactly(Map.of("vat", HOSTILE, "most", 3.5), Map.of("vat", "renamed", "most", 7.0));

        browser.presses("Add a row");
        browser.enters("dialog input", "v-2", Keys.ENTER);
        browser.sees("dialog", "There is a row for v-2 already.");
        browser.replaces("dialog input", "v-3" + Keys.ENTER);
        browser.sees("main", "3 rows");
        browser.presses("Delete the row v-2");
        browser.clicks("dialog .primary");
        browser.sees("main", "2 rows", "Version 6 in force");
        browser.enters("[name=search]", "ONERROR");
        browser.finds(".grid tbody tr", 1);

        browser.presses("Roll back to version 2");
        browser.sees("dialog ins", "007: most 4.5", "v-2: vat renamed, most 9");
        browser.sees("dialog .note", "vat-warm");
        browser.clicks("dialog .primary");
        browser.sees("main", "Version 7 in force");
        assertThat(list("/tables/vats/diff?from=2")).isEmpty();

        post("/events", "{type: vat, source: '!new', celsius: 1}");
        open("tables/vats");
        browser.presses("Add a row for !new");
        browser.presses("Add");
        browser.finds(cell("most of !new"), 1);
        delete("/rules/vat-warm");
        delete("/tables/vats");
    }

    @Test
    public void aDownloadStartsNoFormulaAndUploadsAsTheSameRows() {
        post("/tables", """
                {name: phones, by: who, rows: [{who: '007', tel: '+34 91', limit: -18.25}, {who: 'é, "b"', tel: '=1;@a'}]}""");
        String csv = call("GET", "/tables/phones/csv", "").body();

        assertThat(csv).contains("007,'+34 91,-18.25", "'=1;'@a");
        assertThat(call("PUT", "/tables/phones/rows", csv).statusCode()).isEqualTo(200);
        assertThat(list("/tables/phones/diff?from=1")).isEmpty();
        delete("/tables/phones");
    }

    @Test
    @Tag("long")
    public void aTableOf50000RowsIsSearchedAndEditedWithoutBeingFetched() {
        String rows = IntStream.range(0, 50_000)
                .mapToObj(i -> "p-" + i + ",bay-" + i / 10 + "," + i % 9)
                .collect(joining("\n", "pallet,bay,level\n", "\n"));
        assertThat(call("PUT", "/tables/pallets/rows?by=pallet", rows).statusCode())
                .isEqualTo(200);
        open("tables/pallets");
        browser.sees("main", "50,000 rows");
        browser.enters("[name=search]", "bay-4999");
        browser.finds(".grid tbody tr", 10);
        browser.replaces(cell("level of p-49999"), "12" + Keys.ENTER);
        browser.presses("Show changes of version 2");
        browser.sees(".diff ins", "p-49999: level 12");
        browser.has(
                "performance.getEntriesByType('resource').every((r) => !r.name.includes('/api/') || r.decodedBodySize < 50000)",
                true);
        delete("/tables/pallets");
    }

    private void goesTo(String page) {
        browser.runs("location.hash = arguments[0]", "#/" + page);
    }

    private static String cell(String label) {
        return "[aria-label='" + label + "']";
    }
}
