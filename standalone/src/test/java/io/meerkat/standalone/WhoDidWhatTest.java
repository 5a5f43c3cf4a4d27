package io.meerkat.standalone;

import static io.meerkat.standalone.Call.meerkat;
import static io.meerkat.standalone.Call.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.meerkat.model.value.Json;
import io.meerkat.model.value.Node;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The audit list and the monthly report, on simulated freezers in Madrid, whose clocks went back on 26 October 2025. */
class WhoDidWhatTest {
    private static final String OWNER = "simulated-owner";
    private static final String NIGHT_SHIFT = "simulated-night-shift";
    private static final String HOSTILE = "=1+1<script>";

    @TempDir
    static Path dir;

    private static Serving site;
    private static Path operatorFile;

    @BeforeAll
    static void start() throws Exception {
        write(dir, "secrets/meerkat.security.tokens.admin.owner", OWNER);
        operatorFile = write(dir, "secrets/meerkat.security.tokens.operator.night-shift", NIGHT_SHIFT);
        Path definitions = write(dir, "store.yaml", """
                {kind: site, name: store, zone: Europe/Madrid}
                ---
                {kind: rule, name: warm, type: temperature, when: celsius > 8, message: "{source} is warm"}
                """);
        String secrets = "--spring.config.import=configtree:" + dir.resolve("secrets") + "/";
        site = new Serving("up", "--port", 0, "--data-dir", dir.resolve("data"), "-f", definitions, secrets);
        site.token = OWNER;

        readings("before", "09-29T10:00 9", "09-30T22:00 5");
        readings("into", "09-30T21:00 9", "09-30T22:10 12.5", "09-30T22:30 5");
        readings("door", "10-10T10:00 9", "10-10T10:01 5", "10-10T10:05 10", "10-10T10:06 5");
        readings("twice", "10-26T00:30 9", "10-26T01:30 5");
        readings("out", "10-31T22:00 9", "11-01T01:00 5");
        readings("after", "10-31T23:00 9", "11-01T01:00 5");
        readings(HOSTILE, "10-20T08:00 9", "10-20T08:05 14.5", "10-20T08:10 10");
        site.token = NIGHT_SHIFT;
        String alarm = await().atMost(Serving.PATIENCE)
                .until(() -> site.list("/alarms?key=%3D1%2B1%3Cscript%3E"), alarms -> alarms.size() == 1)
                .get(0)
                .get("id")
                .text();
        assertThat(site.post(
                        "/alarms/ack",
                        "{\"ids\": [\"" + alarm + "\"], \"note\": \"@<b>loose probe\", \"verdict\": \"false-alarm\"}"))
                .isEqualTo(200);
        site.token = OWNER;
        await().atMost(Serving.PATIENCE)
                .until(() -> site.get("/api/v1/excursions").body().contains("loose probe"));
    }

    @AfterAll
    static void stop() throws Exception {
        site.close();
    }

    /** Each is a time of 2025 in UTC, and a temperature. */
    private static void readings(String source, String... readings) throws Exception {
        for (String reading : readings) {
            String[] parts = reading.split(" ", 2);
            assertThat(site.post(
                            "/events",
                            Json.write(Map.of(
                                    "type",
                                    "temperature",
                                    "source",
                                    source,
                                    "time",
                                    "2025-" + parts[0] + ":00Z",
                                    "data",
                                    Map.of("celsius", Double.valueOf(parts[1]))))))
                    .isEqualTo(202);
        }
    }

    private static Call asOperator(Object... words) {
        List<Object> all = new ArrayList<>(List.of(words));
        all.addAll(List.of("--url", site.address(), "--token-file", operatorFile));
        return meerkat(all.toArray());
    }

    @Test
    void theCsvHasEachExcursionThatTouchesTheMonthOnTheSitesClock() {
        Call report = asOperator("report", "--month", "2025-10", "--csv");

        assertThat(report.out().lines().skip(1).map(line -> line.replaceFirst(",[^,]*$", "")))
                .as(report.err())
                .satisfiesExactly(
                        row -> assertThat(row)
                                .startsWith(
                                        "2025-09-30 23:00:00,2025-10-01 00:30:00,Europe/Madrid,5400,1800,warm,into,warning,12.5,celsius,,,false,"),
                        row -> assertThat(row)
                                .startsWith("2025-10-10 12:00:00,2025-10-10 12:01:00,Europe/Madrid,60,60,warm,door,"),
                        row -> assertThat(row)
                                .startsWith("2025-10-10 12:05:00,2025-10-10 12:06:00,Europe/Madrid,60,60,warm,door,"),
                        row -> assertThat(row)
                                .startsWith("2025-10-20 10:00:00,,Europe/Madrid,")
                                .contains(
                                        ",1004400,warm,'=1+1<script>,warning,14.5,celsius,",
                                        ",night-shift,20",
                                        ",true,'@<b>loose probe,"),
                        row -> assertThat(row)
                                .startsWith(
                                        "2025-10-26 02:30:00+02:00,2025-10-26 02:30:00+01:00,Europe/Madrid,3600,3600,"),
                        row -> assertThat(row)
                                .startsWith(
                                        "2025-10-31 23:00:00,2025-11-01 02:00:00,Europe/Madrid,10800,3600,warm,out,"));
        assertThat(report.err()).contains("does not reach back to the start of the month");
    }

    @Test
    void theRankingCountsWhatChattersStandsAndWasMarkedFalse() {
        assertThat(asOperator("report", "--month", "2025-10", "--csv", "--ranking")
                        .out()
                        .lines()
                        .skip(1))
                .singleElement()
                .asString()
                .isEqualTo("warm,6,1013520,1,1,1,1");
    }

    @Test
    void thePageKeepsTextAsTextAndReplacesOnlyItsOwnKind() throws Exception {
        Path page = dir.resolve("october.html");
        for (int time = 0; time < 2; time++) {
            assertThat(asOperator("report", "--month", "2025-10", "-o", page).err())
                    .contains("6 excursions");
        }

        assertThat(Files.readString(page))
                .contains("October 2025", "Europe/Madrid", "before the month", "after the month", "still active")
                .contains(
                        "does not reach back", "=1+1&#60;script&#62;", "night-shift", "&#60;b&#62;loose probe", "12.5")
                .doesNotContain("<script", "<b>");
        asOperator("report", "-o", operatorFile).isRefused("is not a report");
    }

    @Test
    void aSlipInTheCallIsRefusedAndDoesNotMakeACleanRecord() {
        asOperator("report", "--month", "12/2025").isRefused("--month", "2026-12");
        asOperator("report", "--month", "2999-01", "--csv").isRefused("has not begun");
        asOperator("report", "-o", dir.resolve("month.csv")).isRefused("--csv >");
        asOperator("report", "--month", "2025-10", "--rule", "worm", "-o", dir.resolve("worm.html"))
                .isRefused("'warm'");
    }

    @Test
    void theAuditListHasEachChangeThatTookEffectWithItsAuthorAndNoSecret() throws Exception {
        String pager = "{http: {url: 'http://127.0.0.1:1/%s', headers: {X-Key: simulated-key}}}";
        for (String path : List.of("one", "one", "two")) {
            site.put("/api/v1/actions/pager", pager.formatted(path));
        }
        assertThat(site.put("/api/v1/actions/pager", "{htp: 1}").statusCode()).isEqualTo(400);
        site.open("POST", "/api/v1/rules/warm/mute?for=1h&key=spare", NIGHT_SHIFT)
                .body()
                .readAllBytes();
        asOperator("mute", "--rule", "warm", "--key", "spare", "--for", "2h");
        asOperator("unmute", "--rule", "warm", "--key", "spare");
        site.open("DELETE", "/api/v1/actions/pager", NIGHT_SHIFT).body().readAllBytes();
        site.put("/api/v1/tables/assets", "{by: source, rows: [{source: a, limit: 1}]}");
        site.put("/api/v1/tables/assets/row?key=a", "{cells: {limit: 2}}");
        site.open("DELETE", "/api/v1/actions/pager", OWNER).body().readAllBytes();

        List<Node> entries = asOperator("get", "audit", "--json")
                .out()
                .lines()
                .map(line -> Node.root(Json.parse(line)))
                .toList();

        assertThat(entries).allMatch(entry -> entry.get("confirmed").flag());
        assertThat(entries)
                .map(entry -> String.join(
                        " ",
                        entry.get("author").text(),
                        entry.get("operation").text(),
                        entry.get("target").text(),
                        Json.write(entry.get("details").value())
                                .replace("\"", "")
                                .replaceFirst("\\[.*]", "[ID]")))
                .containsExactly(
                        "start-up create-site sites/store {version:1}",
                        "start-up create-rule rules/warm {version:1}",
                        "night-shift acknowledge-alarms alarms {count:1,ids:[ID],note:@<b>loose probe,verdict:false-alarm}",
                        "owner create-action actions/pager {version:1}",
                        "owner change-action actions/pager {version:2}",
                        "night-shift mute-rule rules/warm {for:1h,key:spare}",
                        "night-shift mute-rule rules/warm {rule:warm,key:spare,for:2h}",
                        "night-shift unmute-rule rules/warm {rule:warm,key:spare}",
                        "owner create-table tables/assets {version:1}",
                        "owner put-row tables/assets {key:a,version:2,cells:{limit:2}}",
                        "owner delete-action actions/pager {}");
        assertThat(asOperator("get", "audit", "--author", "night-shift", "--target", "rules", "--since", "1d")
                        .out()
                        .lines())
                .hasSize(4);
    }
}
