package io.meerkat.standalone;

import static io.meerkat.standalone.Call.meerkat;
import static io.meerkat.standalone.Call.write;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BacktestTest {
    @TempDir
    Path dir;

    private Path input;
    private Path rule;
    private Path data;

    @BeforeEach
    void aFreezerThatWarms() {
        input = write(
                dir, "defs/input.yaml", "{kind: input, name: log, type: t, source: '{room}', time: '{at}', zone: UTC}");
        rule = write(
                dir, "defs/rule.yaml", "{kind: rule, name: warm, type: t, when: c > 8, for: 10m, message: 'at {c}'}");
        data = write(dir, "data.csv", """
                at,room,c
                2026-01-05 10:20,cámara,3
                2026-01-05 10:00,cámara,9
                2026-01-05 10:30,cámara,12
                """);
    }

    @Test
    void theLastFitsAreSummedUpOrAllAreWrittenToANewFile(@TempDir Path folder) throws IOException {
        Path definitions = Files.writeString(folder.resolve("lit.yaml"), """
                {kind: model, name: m, type: light, method: paper, features: [lux], minSamples: 2, every: 1h}
                ---
                {kind: rule, name: dark, type: light, when: 'lux < threshold("m").lux'}
                """);
        Path events = Files.writeString(folder.resolve("lit.jsonl"), """
                {"type": "light", "source": "a", "time": "2026-01-05T10:00:00Z", "lux": 20}
                {"type": "light", "source": "a", "time": "2026-01-05T10:30:00Z", "lux": 100}
                {"type": "light", "source": "a", "time": "2026-01-05T11:00:00Z", "lux": 100}
                """);
        Path fits = folder.resolve("fits.jsonl");

        assertThat(meerkat("backtest", "-f", definitions, events).err())
                .startsWith("3 events")
                .contains("model 'm', key 'a', all: lux 60 at the end. Last fit: accepted (");
        Path many = Files.write(
                folder.resolve("many.jsonl"),
                IntStream.range(0, 300)
                        .mapToObj(i ->
                                "{\"type\": \"light\", \"source\": \"k%d\", \"time\": \"2026-01-05T1%d:00:00Z\", \"lux\": %d}"
                                        .formatted(i % 100, i / 100, i))
                        .toList());
        assertThat(meerkat("backtest", "-f", definitions, many).err())
                .contains("and 92 more; 100 of all 100 ended with a threshold")
                .hasLineCount(11);
        assertThat(meerkat("backtest", "-f", definitions, "--fits", fits, events)
                        .err())
                .startsWith("3 events");
        assertThat(Files.readAllLines(fits)).singleElement().asString().contains("\"inForce\":{\"lux\":60}");
        meerkat("backtest", "-f", definitions, "--fits", events, events).isRefused("--fits", "exists already");
    }

    @Test
    void aRunThatStartsAgainForARowOutOfOrderKeepsNoFitOrWarningOfItsFirstTry(@TempDir Path folder) throws IOException {
        Path definitions = write(folder, "lit.yaml", """
                {kind: input, name: in, type: light, source: a, time: "{time}"}
                ---
                {kind: model, name: m, type: light, method: paper, features: [lux], minSamples: 2, every: 1h, refitEvery: 1h}
                ---
                {kind: rule, name: dark, type: light, when: 'lux < threshold("m").lux'}
                """);
        Path history = write(folder, "past.csv", "time,lux\n2026-01-04 10:00,10\n2026-01-04 11:00,90\n");
        List<String> rows = IntStream.range(10, 20)
                .mapToObj(hour -> "2026-01-05T%d:00:00Z,%d\n".formatted(hour, hour % 2 * 100 + hour))
                .toList();
        String later = String.join("", rows.subList(1, rows.size()));
        Path sorted = write(folder, "sorted.csv", "time,lux\n" + rows.get(0) + later);
        Path unsorted = write(folder, "unsorted.csv", "time,lux\n" + later + rows.get(0));
        Path broken = write(folder, "broken.csv", "time,lux\n" + later + "soon,1\n");
        Function<Path, Call> run = events ->
                meerkat("backtest", "-f", definitions, "--history", history, "--fits", events + ".fits", events);

        Call expected = run.apply(sorted);

        assertThat(expected.out()).contains("raised");
        assertThat(expected.err()).containsOnlyOnce("taken as UTC");
        assertThat(run.apply(unsorted)).isEqualTo(expected);
        assertThat(Files.readAllLines(Path.of(unsorted + ".fits")))
                .hasSizeGreaterThan(5)
                .isEqualTo(Files.readAllLines(Path.of(sorted + ".fits")));
        run.apply(broken).isRefused("soon");
        assertThat(Path.of(broken + ".fits")).isEmptyFile();
    }

    @Test
    void printsATableOfResultsAndASummaryApart() {
        assertThat(meerkat("backtest", "-f", input, "-f", rule, data))
                .isEqualTo(new Call(
                        0,
                        """
                        TIME                  RULE  KEY     STATE    DETAILS
                        2026-01-05T10:10:00Z  warm  cámara  raised   at 9
                        2026-01-05T10:20:00Z  warm  cámara  cleared  at 3
                        """,
                        "3 events from 2026-01-05T10:00:00Z to 2026-01-05T10:30:00Z gave 2 composite events.\n"));
    }

    @Test
    void definitionsMayComeAsAFolderOrAGlobWithTheirCases() {
        Path cases = write(dir, "defs/cases.yaml", "{id: quiet, events: [], composites: []}");
        Call expected = meerkat("backtest", "-f", input, "-f", rule, data);

        assertThat(meerkat("backtest", "-f", dir.resolve("defs"), data)).isEqualTo(expected);
        assertThat(meerkat("backtest", "-f", cases, input, rule, data)).isEqualTo(expected);
        assertThat(meerkat("backtest", data, "-f", input, "-f", rule)).isEqualTo(expected);
    }

    @Test
    void eventsInYamlOrJsonAreNotTakenForDefinitions() {
        Path yaml = write(dir, "e.yaml", "type: t\nsource: a\ntime: '2026-01-05T10:00:00Z'\nkind: rule\nc: 9");
        Path json = write(dir, "e.json", """
                [{"type": "t", "source": "a", "time": "2026-01-05T10:30:00Z", "kind": "model", "name": "x", "c": 9}]""");

        assertThat(meerkat("backtest", "-f", rule, yaml, json).err()).startsWith("2 events");
        assertThat(meerkat("backtest", "-f", rule, json, yaml).err()).startsWith("2 events");
        assertThat(meerkat("backtest", "-f", input, rule, "--no-input", json).err())
                .startsWith("1 event");
    }

    @Test
    void aFaultyFileOfAGlobIsReportedAsDefinitions() {
        Path typo = write(dir, "typo.yaml", "name: x\nkind: rlue");

        meerkat("backtest", "-f", input, typo, data).isRefused("typo.yaml, line 2, kind");
    }

    @Test
    void untilCutsTheEventsShortOrLetsDeadlinesPass() {
        assertThat(meerkat("backtest", "-f", input, rule, "--json", "--until", "2026-01-05T10:10:00Z", data)
                        .json())
                .extracting(composite -> composite.get("state").text())
                .containsExactly("raised");
        assertThat(meerkat("backtest", "-f", input, rule, "--json", "--until", "2026-01-05T11:00:00Z", data)
                        .json())
                .extracting(composite -> composite.get("state").text())
                .containsExactly("raised", "cleared", "raised");
    }

    @Test
    void aFaultInTheLastFileIsReportedBeforeAnyResult() {
        Path bad = write(dir, "bad.csv", "at,room,c\n2026-01-06 10:00,a,1\nsoon,a,2\n");

        meerkat("backtest", "-f", input, rule, "--json", data, bad).isRefused("bad.csv, line 3", "soon");
    }

    @Test
    void aFileNamedTwiceCountsOnce() {
        assertThat(meerkat("backtest", "-f", input, rule, data, data).err()).contains("named twice", "3 events");
    }

    @Test
    void usersTextCannotSteerTheTerminal() {
        Path events = write(dir, "e.jsonl", """
                {"type": "t", "source": "a\\u001b[2J\\n\\u009b", "time": "2026-01-05T10:00:00Z", "c": 9}""");
        String until = "--until=2026-01-05T11:00:00Z";

        assertThat(meerkat("backtest", "-f", rule, until, events).out())
                .hasLineCount(2)
                .doesNotContain("\033", "\233");
        Call json = meerkat("backtest", "-f", rule, until, "--json", events);
        assertThat(json.out()).doesNotContain("\033", "\233");
        assertThat(json.json().get(0).get("key").text()).isEqualTo("a\033[2J\n\233");
    }

    @Test
    void mistakesAreNamed() {
        Path other = write(dir, "other.yaml", "{kind: input, name: other, type: t}");

        meerkat("backtest", "-f", input, rule, other, data).isRefused("--input", "log, other");
        meerkat("backtest", "-f", input, rule, "--input", "lgo", data).isRefused("no input 'lgo'");
        meerkat("backtest", "-f", input, data).isRefused("no rule");
        meerkat("backtest", "-f", input, rule).isRefused("name a FILE");
        meerkat("backtest", "-f", rule, data).isRefused("data.csv", "needs an input");
        meerkat("backtest", "-f", rule, dir.resolve("none.csv")).isRefused("none.csv", "no such file");
        meerkat("backtest", "-f", input, rule, "--until", "noon", data).isRefused("--until", "noon");
        meerkat("backtest", "-f", input, rule, "--history", data, data).isRefused("--history", "only models");
    }
}
