package io.meerkat.standalone;

import static io.meerkat.standalone.Call.meerkat;
import static io.meerkat.standalone.Call.write;
import static io.meerkat.standalone.SharedSite.succeeded;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.model.value.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code backtest} writes for browsers, and what the commands on files print for spreadsheets. */
class ReportTest {
    private static final String WARM = "{kind: rule, name: warm, type: t, when: c > 8, message: '{source} at {c}'}";

    @TempDir
    Path dir;

    private static long minute(int n) {
        return Instant.parse("2026-01-05T00:00:00Z").plusSeconds(60L * n).toEpochMilli();
    }

    /** One a minute. */
    private Path events(int count, IntFunction<String> source, IntFunction<Object> value) {

        return write(
                dir,
                "events.jsonl",
                IntStream.range(0, count)
                        .mapToObj(n -> Json.write(Map.of(
                                "type", "t",
                                "source", source.apply(n),
                                "time", Instant.ofEpochMilli(minute(n)).toString(),
                                "c", value.apply(n))))
                        .collect(Collectors.joining("\n")));
    }

    private String report(String definitions, Path events) throws IOException {
        Path defs = write(dir, "defs.yaml", definitions);
        Call call = succeeded(meerkat("backtest", "-f", defs, events, "--report", dir.resolve("report.html")));
        assertThat(call.out()).isEqualTo(meerkat("backtest", "-f", defs, events).out());
        return Files.readString(dir.resolve("report.html"));
    }

    @Test
    void showsAlarmsWhereTheyWereAndKeysThatStayedQuiet() throws IOException {
        Path events =
                events(601, n -> n % 2 == 0 ? "left" : "right", n -> n % 2 == 0 && (n / 100 == 1 || n >= 500) ? 9 : -3);

        String page = report(WARM + "\n---\n{kind: rule, name: typo, type: t, when: cc > 8}", events);

        assertThat(page.replace("&#34;", "'"))
                .contains("<dd>601</dd>", "<dd>1 of 2</dd>", "data-label=\"In alarm\">3h 20m<", "left at 9")
                .contains("'spans':[[%d,%d],[%d,%d]]".formatted(minute(100), minute(200), minute(500), minute(600)))
                .contains("'marks':[%d,%d]".formatted(minute(100), minute(500)))
                .contains("from -3 to 9", "compared with 8", "<b>right</b> <span>never fired, 300 events")
                .contains("has had a field &#39;cc&#39;", "It did not fire.");
    }

    @Test
    void showsFitsAndTheThresholdsThatTheyGave() throws IOException {
        String page = report("""
                {kind: model, name: m, type: t, features: [c], minSamples: 20, every: 1h}
                ---
                {kind: rule, name: low, pattern: [{name: a, type: t, where: 'c < threshold("m").c'}]}
                """, events(121, n -> "s", n -> n % 2 == 0 ? 10 : 90));

        assertThat(page)
                .contains(
                        "data-label=\"In force\">c\u00A050<",
                        "threshold of m&#34;,&#34;points&#34;:[[%d,50.0],[%d,50.0]".formatted(minute(60), minute(61)));
    }

    @Test
    void aSwitchAndARuleOnOtherRulesAreShownAsWhatTheyAre() throws IOException {
        String page = report("""
        {kind: rule, name: open, type: t, when: c}
        ---
        {kind: rule, name: again, per: [], pattern: [{name: a, type: rule.open, times: 2}]}
        """, events(2, n -> "door", n -> n == 0));

        assertThat(page)
                .contains(
                        "[&#34;false&#34;,&#34;true&#34;]",
                        "<b>(all)</b> <span>fired once</span>",
                        "no readings of its own")
                .doesNotContain("from 0 to 1");
    }

    @Test
    void usersTextStaysTextAndNothingIsFetched() throws IOException {
        String name = "<img src=x onerror=\"alert('{}')\"></svg>";
        String page = report(
                WARM.replace("{kind", "{description: '</pre><script>', kind"),
                events(2, n -> name, n -> n == 0 ? 1e308 : -1e308));

        assertThat(page).containsOnlyOnce("<script");
        assertThat(page.replaceFirst("(?s)<script type=.*?</script>", ""))
                .contains("&#60;img src=x onerror=&#34;alert(&#39;{}&#39;)&#34;&#62;", "default-src &#39;none&#39;")
                .doesNotContain("<img", "<script", "://", "url(", "NaN", "Infinity");
    }

    @Test
    void staysSmallAndSaysWhatItLeavesOut() throws IOException {
        String rules = IntStream.range(0, 30)
                .mapToObj(n -> WARM.replace("warm", "warm-" + n))
                .collect(Collectors.joining("\n---\n"));
        Path defs = write(dir, "defs.yaml", rules);
        Path events = events(1700, n -> n + "x".repeat(n == 0 ? 70_000 : 0), n -> 9);
        succeeded(meerkat("backtest", "-f", defs, events, "--report", dir.resolve("report.html")));
        String page = Files.readString(dir.resolve("report.html"));

        assertThat(page)
                .hasSizeLessThan(400_000)
                .contains(
                        "<dd>51,000</dd>",
                        "Only the 24 rules",
                        "too many keys to count each",
                        "1,690 more are left out");
        assertThat(Pattern.compile("<figure>").matcher(page).results()).hasSize(24);
    }

    @Test
    void replacesOnlyAnEarlierReport() throws IOException {
        Path events = events(1, n -> "s", n -> 9);
        String recording = Files.readString(events);
        assertThat(report(WARM, events)).contains("s at 9");
        Path defs = dir.resolve("defs.yaml");
        Path link = Files.createSymbolicLink(dir.resolve("link.html"), events);

        for (Path taken : new Path[] {events, defs, link, dir}) {
            meerkat("backtest", "-f", defs, events, "--report", taken).isRefused("--report", "is not a report");
        }
        meerkat("backtest", "-f", defs, events, "--report", dir.resolve("absent/r.html"))
                .isRefused("its folder");
        assertThat(events).hasContent(recording);
        succeeded(meerkat(
                "backtest",
                "-f",
                defs,
                events,
                "--until=2020-01-01T00:00:00Z",
                "--report",
                dir.resolve("report.html")));
        assertThat(dir.resolve("report.html")).content().contains("No event was run", "--until is before the first");
    }

    @Test
    void csvHasNumbersInCellsOfTheirOwnAndNoFormula() {
        Path events = events(2, n -> "=cámara", n -> n == 0 ? 9 : -3.5);
        Path defs =
                write(dir, "defs.yaml", WARM + "\n---\n{kind: model, name: m, type: t, features: [c], minSamples: 2}");

        assertThat(meerkat("backtest", "-f", defs, events, "--csv").out()).isEqualTo("""
                \uFEFFtime,rule,key,state,severity,message,reason,data
                2026-01-05T00:00:00Z,warm,'=cámara,raised,warning,'=cámara at 9,,
                2026-01-05T00:01:00Z,warm,'=cámara,cleared,warning,'=cámara at -3.5,,
                """);
        assertThat(meerkat("try", "-f", defs, events, "--csv").out())
                .startsWith("\uFEFFtime,type,source,c\n")
                .endsWith(",t,'=cámara,-3.5\n");
        assertThat(meerkat("learn", "-f", defs, events, "--csv").out()).contains("feature,threshold", ",c,2.75,");
        meerkat("try", "-f", defs, events, "--csv", "--json").isRefused("cannot be combined");
    }
}
