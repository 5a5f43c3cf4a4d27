package io.meerkat.standalone;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import io.meerkat.standalone.testing.AlarmPages;
import io.meerkat.standalone.testing.Browser;
import io.meerkat.standalone.testing.ConsolePages;
import io.meerkat.standalone.testing.DefinitionPages;
import io.meerkat.standalone.testing.EditorPages;
import io.meerkat.standalone.testing.HealthPages;
import io.meerkat.standalone.testing.HistoryPages;
import io.meerkat.standalone.testing.ModelPages;
import io.meerkat.standalone.testing.ShellPages;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestClassOrder;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The console in a real browser that can reach nothing but the site. All readings are simulated. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class ConsoleTest {
    private static final String TOKEN = ConsolePages.ADMIN;
    private static final String HOSTILE = "<img src=x onerror=alert(1)>";

    @TempDir
    static Path dir;

    private static Browser browser;
    private static Serving site;

    @BeforeAll
    static void signIn() {
        browser = new Browser(dir.resolve("profile"));
        site = new Serving(
                "up",
                "--port",
                0,
                "--data-dir",
                dir.resolve("data"),
                "--meerkat.security.admin-token=" + TOKEN,
                "--meerkat.security.operator-token=" + ConsolePages.OPERATOR,
                "--meerkat.security.read-token=" + ConsolePages.READER);
        site.token = TOKEN;

        open("");
        browser.sees("dialog", "This site needs a token.");
        browser.enters("dialog input", "a guess", Keys.ENTER);
        browser.sees("dialog", "That token was not accepted.");
        browser.replaces("dialog input", TOKEN + Keys.ENTER);
        browser.sees("main", "No alarm is active.", "Nothing has fired yet.");
    }

    @AfterAll
    static void stop() throws Exception {
        if (browser != null) {
            browser.close();
        }
        if (site != null) {
            site.close();
        }
    }

    @AfterEach
    void nothingWentWrong() {
        assertThat(browser.errors()).isEmpty();
    }

    @Nested
    class Alarms extends AlarmPages {
        Alarms() {
            super(ConsoleTest.browser, site.address());
        }
    }

    @Nested
    class Definitions extends DefinitionPages {
        Definitions() {
            super(ConsoleTest.browser, site.address());
        }
    }

    @Nested
    class Editor extends EditorPages {
        Editor() {
            super(ConsoleTest.browser, site.address());
        }
    }

    @Nested
    class Health extends HealthPages {
        Health() {
            super(ConsoleTest.browser, site.address());
        }
    }

    @Nested
    class Models extends ModelPages {
        Models() {
            super(ConsoleTest.browser, site.address());
        }
    }

    @Nested
    @Order(Integer.MAX_VALUE)
    class History extends HistoryPages {
        History() {
            super(ConsoleTest.browser, site.address());
        }
    }

    @Nested
    class Shell extends ShellPages {
        Shell() {
            super(ConsoleTest.browser, site.address());
        }
    }

    @Test
    @Order(1)
    void aNewSiteIsLedFromItsFirstReadingToAMessage() throws Exception {
        String next = ".steps [aria-current=step]";
        open("");
        browser.sees(next, "Connect a device", "/api/v1/events", "Authorization");
        isTextAndFitsAPhone();
        site.post("/events", "{\"type\": \"first\", \"source\": \"probe\", \"n\": 1}");
        browser.sees(next, "Write a rule");
        site.post("/rules", "{name: first, type: first, when: n > 1}");
        site.post("/actions", "{name: first, http: {method: GET, url: '" + site.address() + "/'}}");

        browser.presses("Test first");
        browser.presses("Send a test message");
        browser.enters("dialog input", Keys.ENTER);
        browser.sees(".executions", "succeeded");
        browser.presses("Now");
        browser.presses("Send all alarms…");
        browser.presses("Add the route");

        browser.finds(".steps", 0);
        assertThat(site.list("/routes")).hasSize(1);
        browser.runs("""
                const { request } = await import("/console/api.js");
                for (const path of ["/routes/everything", "/actions/first", "/rules/first"]) await request("DELETE", path);""");
    }

    @Test
    void aRuleGoesFromTheEditorThroughABacktestToAnAcknowledgedAlarm() throws Exception {
        site.post("/events", "{\"type\": \"other\", \"source\": \"probe\"}");
        open("editor");
        browser.sees("#verdict", "Valid: the rule too-warm.");
        browser.replaces(
                ".cm-content", "kind: rule\nname: thaw\ntype: cold\nmessage: \"{source} is at {temp}\"\nwhen: temp >");
        browser.sees("#verdict", "line 5, when");
        browser.sees(".faulty", "when: temp >");
        browser.enters(".cm-content", " 8");
        browser.sees("#verdict", "Valid: the rule thaw.");

        browser.enters("input[type=file]", loggerFile().toString());
        browser.sees(".summary", "1 alarm in 4 readings");
        browser.sees("td", HOSTILE + " is at 9.5", "raised", "cleared");
        seesChartOf("temp of " + HOSTILE);
        isTextAndFitsAPhone();

        browser.presses("Save");
        browser.sees("dialog", "no event of type cold has arrived");
        browser.presses("Save anyway");
        browser.sees("main", "Definition, version 1");
        browser.presses("Now");
        browser.sees("main", "No alarm is active.");
        assertThat(site.post(
                        "/events", Json.write(Map.of("type", "cold", "source", HOSTILE, "temp", 11, HOSTILE, HOSTILE))))
                .isEqualTo(202);
        browser.sees(".alarm-rows .unanswered", HOSTILE + " is at 11");
        browser.sees(".composites", HOSTILE + " is at 11", "raised");
        isTextAndFitsAPhone();

        browser.presses("Acknowledge " + HOSTILE + " is at 11");
        browser.sees(".alarm-rows .given", "Acknowledged");
        Node alarm = site.list("/alarms?rule=thaw").get(0);
        assertThat(alarm.get("acknowledged").flag()).isTrue();

        browser.clicks(".now-alarms .about a");
        browser.sees("main", "Automaton for " + HOSTILE, "temp > 8 is true (11)");
        browser.sees(".state.alarm.occupied", "1 key");
        isTextAndFitsAPhone();
        browser.clicks(".entries .message");
        seesChartOf("temp of " + HOSTILE);
        isTextAndFitsAPhone();
        open("sensor?source=" + URLEncoder.encode(HOSTILE, UTF_8));
        seesChartOf("temp (cold)");
        isTextAndFitsAPhone();
    }

    @Test
    void anAlarmOfMeerkatsOwnHasNoLinkToARule() {
        open("");
        Object tags = browser.runs("""
                const { ruleLink } = await import("/console/ui/parts.js");
                const { render } = await import("/console/ui/html.js");
                const box = document.createElement("p");
                render(["meerkat.late", "meerkat-burrow"].map((rule) => ruleLink(rule, "k")), box);
                return [...box.children].map((link) => link.tagName).join();""");

        assertThat(tags).isEqualTo("SPAN,A");
    }

    @Test
    void anyDefinitionComesBackFromTheEditorUnchanged() throws Exception {
        var random = new Random(7);
        List<String> pieces = List.of(
                " ", ":", "#", "- ", "'", "\"", "\\", "\n", "\t", "[", ",", "&", "*", "!", "|", ">", "?", "%", "@", "`",
                "é", "\u2028", "\u0085", "🌡", "no", "null", "true", "007", "1e3", "5m", "a", "b");
        Supplier<String> text = () -> random.ints(1 + random.nextInt(4), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
        Map<String, Object> body = new LinkedHashMap<>();
        for (int i = 0; i < 150; i++) {
            body.put(
                    text.get(),
                    List.of(
                                    text.get(),
                                    List.of(text.get(), i),
                                    List.of(Map.of(text.get(), text.get()), List.of()),
                                    Map.of())
                            .get(i % 4));
        }
        String action = Json.write(Map.of("name", "odd", "http", Map.of("url", site.address() + "/", "body", body)))
                .replace("\"body\":{", "\"body\":{\"serial\":12345678901234567890123,");
        assertThat(site.post("/actions", action)).isEqualTo(201);

        Object version = browser.runs("""
                const { request, verbatim } = await import("/console/api.js");
                const { toYaml } = await import("/console/editor/yaml.js");
                const body = toYaml(await verbatim(await request("GET", "/actions/odd")));
                const { definitions } = await verbatim(await request("POST", "/checks", { body }));
                return (await (await request("PUT", "/actions/odd", { body: JSON.stringify(definitions[0]) })).json()).version;""");

        assertThat(version).isEqualTo(1L);
        assertThat(browser.runs("""
                const { toYaml } = await import("/console/editor/yaml.js");
                return toYaml({ rows: [{ source: "a", v: 1 }], comments: { "rows[a]#": " ice", "rows[a].source#": " in May" } });""")).isEqualTo("rows:\n  - source: a # ice # in May\n    v: 1\n");
    }

    @Test
    void aReportStandsAloneAndKeepsNamesAsText() throws IOException {
        Path definitions = Call.write(dir, "report.yaml", """
        {kind: input, name: in, type: cold, source: "{Sensor}", time: "{Date} {Time}", fields: {temp: "Temp (°C)"}}
        ---
        {kind: rule, name: thaw, type: cold, when: temp > 8, message: "{source} is at {temp}"}""");
        Path report = dir.resolve("report.html");
        assertThat(Call.meerkat("backtest", "-f", definitions, loggerFile(), "--report", report)
                        .code())
                .isZero();

        browser.open(report.toUri().toString());

        browser.sees("body", HOSTILE + " is at 9.5");
        browser.sees("figure:has(canvas)", HOSTILE);
        isTextAndFitsAPhone();
    }

    private static void open(String page) {
        browser.open(site.address() + "/#/" + page);
    }

    /** As a spreadsheet in Spain saves it. */
    private static Path loggerFile() throws IOException {
        String rows = "Date;Time;Sensor;Temp (°C)\r\n"
                + Stream.of("00;S;4,5", "10;S;9,5", "20;S;10", "30;S;3")
                        .map(row -> "25/01/2026;10:" + row.replace("S", HOSTILE) + "\r\n")
                        .collect(Collectors.joining());
        return Files.writeString(dir.resolve("Cold room.csv"), "\uFEFF" + rows);
    }

    private static void seesChartOf(String title) {
        browser.sees(".chart:has(canvas) figcaption", title);
    }

    private static void isTextAndFitsAPhone() {
        browser.finds("img:not(.brand img), [onerror]", 0);
        browser.isAsWideAs(360);
        assertThat(browser.runs("return document.documentElement.scrollWidth <= innerWidth"))
                .isEqualTo(true);
        browser.isAsWideAs(1280);
    }
}
