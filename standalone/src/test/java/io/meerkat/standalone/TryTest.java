package io.meerkat.standalone;

import static io.meerkat.standalone.Call.meerkat;
import static io.meerkat.standalone.Call.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TryTest {
    private static final String DEFINITIONS = """
            {kind: input, name: in, type: t, source: "{id}", time: "{at}"}
            ---
            {kind: rule, name: high, type: t, when: v > 5}
            """;

    @TempDir
    Path dir;

    @Test
    void aFieldThatIsLackingIsToldFromOneThatIsNull() {
        Path input = write(dir, "gaps.yaml", "kind: input\nname: gaps\ntype: t\n");
        Path rows = write(dir, "gaps.csv", "c,h\n1,NaN\n,2\n");

        assertThat(meerkat("try", "-f", input, "--csv", rows).out().lines())
                .containsExactly("\uFEFFtime,type,source,c,h", ",t,gaps,1,null", ",t,gaps,,2");
        assertThat(meerkat("try", "-f", input, rows).out()).contains("{\"c\":1,\"h\":null}", "{\"h\":2}");
    }

    @Test
    void aFileWithNoInputGetsAGuessThatReadsIt() {
        Path rows = write(
                dir,
                "export.csv",
                "No,Probe,Date,Time,Temp\n1,a,2026-01-25,10:00,4\n2,b,2026-01-25,10:00,5\n3,a,2026-01-25,10:05,6\n4,b,2026-01-25,10:05,7\n");
        Path rule = write(dir, "rule.yaml", "{kind: rule, name: high, type: reading, when: Temp > 5}");

        Call alone = meerkat("try", rows);
        assertThat(alone.code()).isNotZero();
        assertThat(meerkat("backtest", "-f", rule, rows).err()).contains("kind: input");

        Path guess = write(dir, "guess.yaml", alone.err().substring(alone.err().indexOf("kind: input")));
        assertThat(meerkat("try", "-f", guess, "--json", rows).json())
                .map(event ->
                        event.get("source").text() + " " + event.get("time").text())
                .containsExactly(
                        "a 2026-01-25T10:00:00Z",
                        "b 2026-01-25T10:00:00Z",
                        "a 2026-01-25T10:05:00Z",
                        "b 2026-01-25T10:05:00Z");
    }

    @Test
    void aBadRowStopsACommandUnlessItIsToBeSkipped() {
        Path definitions = write(dir, "in.yaml", DEFINITIONS);
        Path rows = write(dir, "rows.csv", "id;at;v\na;2026-01-05 10:00;1,5\na;soon;2\nb;2026-01-05 10:01;9\n");

        for (String command : List.of("try", "backtest")) {
            meerkat(command, "-f", definitions, rows).isRefused("rows.csv, line 3");
            Call call = meerkat(command, "-f", definitions, "--skip-bad-rows", "--json", rows);

            assertThat(call.code()).isZero();
            assertThat(call.json()).map(event -> event.get("source").text()).endsWith("b");
            assertThat(call.err())
                    .containsOnlyOnce("bad rows were skipped: 1 of 3")
                    .contains("skipped line 3, time: 'soon'");
        }
    }

    @Test
    void oneMessageIsShownWithItsTopicAndNeedsNoTime() {
        Call call = meerkat(
                "try",
                "-f",
                Call.ROOT.resolve("examples/inputs/shelly-gen1.yaml"),
                "--topic",
                "shellies/cellar/sensor/humidity",
                write(dir, "message", "48.5"));

        assertThat(call.out().lines()).last().asString().matches("- +sensor/humidity +cellar +\\{\"value\":48.5}");
        assertThat(call.err()).contains("1 event.", "Without a time: 1");
    }

    @Test
    void aFileLargerThanTheHeapIsSortedAndLeavesNothingBehind() throws IOException, InterruptedException {
        int rows = 200_000;
        Path file = dir.resolve("large.csv");
        try (var out = Files.newBufferedWriter(file)) {
            out.write("id,at,v,note\n");
            for (int i = 0; i < rows; i++) {
                // Only in time order do the high values lie side by side, and raise one alarm.
                long second = i * 7919L % rows;
                out.write("a," + (1_700_000_000 + second) + "," + (second < 150_000 ? 1 : 9) + "," + "x".repeat(120) + i
                        + "\n");
            }
        }
        Path temporary = Files.createDirectory(dir.resolve("tmp"));
        Process process = new ProcessBuilder(Call.words(
                        Path.of(System.getProperty("java.home"), "bin", "java"),
                        "-Xmx24m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + temporary,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Meerkat.class.getName(),
                        "backtest",
                        "-f",
                        write(dir, "in.yaml", DEFINITIONS),
                        file))
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);

        assertThat(process.waitFor()).as(output).isZero();
        assertThat(Files.size(file)).isGreaterThan(24L << 20);
        assertThat(output).contains("2023-11-16T15:53:20Z  high", "gave 1 composite event.");
        assertThat(temporary).isEmptyDirectory();
    }
}
