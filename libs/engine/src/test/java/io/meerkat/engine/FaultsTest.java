package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.rule.Decision;
import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.engine.testing.Site;
import io.meerkat.messages.LogRecord;
import io.meerkat.model.Times;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kinds of fault that users of other rule engines have reported. */
class FaultsTest {
    private static final String DOOR = "name: door, type: door, when: open, for: 10m";
    private static final String WARM = "name: warm, type: t, when: 'v > 8'";
    private static final String SILENT = "name: silent, type: t, silentFor: 2m";

    @Test
    void aHoldRunsOnThroughARestart() {
        Site site = Site.with(DOOR);
        site.receives("door", "d", "open: true");
        site.waits("4m");

        site.restartsAfter("30s");
        site.waits("5m29s");
        assertThat(site.story()).isEmpty();
        site.waits("10m");

        assertThat(site.story()).containsExactly("door d raised 10:10");
    }

    @Test
    void aHoldThatEndedDuringARestartRaisesOnReturn() {
        Site site = Site.with(DOOR);
        site.receives("door", "d", "open: true");
        site.waits("4m");

        site.restartsAfter("20m");

        assertThat(site.story()).containsExactly("door d raised 10:10");
        assertThat(site.composites().get(0).detectedAt()).isEqualTo(Site.at("10:24"));
        assertThat(site.decisions(Decision.Fired.class).get(0).causedAt()).isEqualTo(Site.at("10:10"));
    }

    @Test
    void anActiveAlarmIsNotRaisedAgainAfterARestart() {
        Site site = Site.with(WARM);
        site.receives("t", "s", "v: 9");

        site.restartsAfter("1m");
        site.receives("t", "s", "v: 10");
        site.receives("t", "s", "v: 3");

        assertThat(site.story()).containsExactly("warm s raised 10:00", "warm s cleared 10:01");
        assertThat(site.composites().get(1).alarmId())
                .isEqualTo(site.composites().get(0).alarmId())
                .isNotNull();
    }

    @Test
    void aDisabledRuleStaysDisabledAfterARestart() {
        Site site = Site.with(WARM, WARM + ", enabled: false");

        site.restartsAfter("1m");
        site.receives("t", "s", "v: 9");

        assertThat(site.story()).isEmpty();
        assertThat(site.why("warm", "s")).isEqualTo("the rule is disabled");
    }

    @Test
    void editsThatChangeNoMeaningLeaveAHoldRunning() {
        String held = WARM + ", for: 60s";
        Site site = Site.with(held, "name: other, type: t, when: 'v < 0'");
        site.receives("t", "s", "v: 9");
        site.waits("40s");

        site.registers("name: other, type: t, per: [], silentFor: 1h");
        site.registers(held + ", description: edited");
        site.registers(held + ", description: edited");
        site.waits("19s");
        assertThat(site.story()).isEmpty();
        site.waits("1s");

        assertThat(site.story()).containsExactly("warm s raised 10:01");
        assertThat(site.composites().get(0).ruleVersion()).isEqualTo(2);
    }

    @Test
    void raisingALimitClearsEachAlarmOnce() {
        Site site = Site.with(WARM);
        Stream.of("a", "b", "c").forEach(room -> site.receives("t", room, "v: 9"));
        site.waits("1m");

        site.registers(WARM.replace("8", "12"));
        assertThat(site.story()).hasSize(6);
        Stream.of("a", "b", "c").forEach(room -> site.receives("t", room, "v: 9"));

        assertThat(site.story())
                .hasSize(6)
                .endsWith("warm a cleared 10:01", "warm b cleared 10:01", "warm c cleared 10:01");
    }

    @Test
    void aRuleThatIsDeletedAndCreatedAgainStartsAfresh() {
        String rule = "name: r, pattern: [{name: a, type: a}, {name: b, type: b}, {name: c, type: c}]";
        Site site = Site.with(rule, rule.replace("name: r", "name: untouched"));
        site.receives("a", "s", "");
        site.receives("b", "s", "");

        site.deletes("r");
        site.registers(rule);
        site.receives("c", "s", "");

        assertThat(site.story()).containsExactly("untouched s matched 10:00");
    }

    @Test
    void aDeviceThatDiedBeforeARestartIsReportedSilent() {
        Site site = Site.with(SILENT);
        site.receives("t", "s", "v: 1");
        site.waits("1m");

        site.restartsAfter("20s");
        site.waits("5m");

        assertThat(site.story()).containsExactly("silent s raised 10:02:20");
    }

    @Test
    void downtimeIsNotSilence() {
        Site site = Site.with(SILENT);
        site.receives("t", "timed", "10:00", "v: 1");
        site.receives("t", "untimed", "v: 1");
        site.waits("30s");

        site.restartsAfter("1h");
        site.waits("30s");
        site.receives("t", "timed", "11:01", "v: 1");
        site.receives("t", "untimed", "v: 1");
        site.waits("1m59s");
        assertThat(site.story()).isEmpty();
        site.waits("1s");

        assertThat(site.story()).containsExactly("silent timed raised 11:03", "silent untimed raised 11:03");
    }

    @Test
    void oneWrongClockHarmsNoOtherDevice() {
        Site site = Site.with(WARM);

        site.receives(true, Site.reading(null, "t", "a", Times.parse("2027-01-05T10:00:00Z"), "v: 1"));
        site.receives("t", "b", "10:00", "v: 30");
        site.receives("t", "a", "10:00", "v: 30");

        assertThat(site.story()).containsExactly("warm b raised 10:00", "warm a raised 10:00");
        assertThat(site.status("warm").counts().get(RuleCounts.Of.WRONG_CLOCK)).isEqualTo(1);
    }

    @Test
    void batteryReportsNeitherRaiseNorClear() {
        Site site = Site.with(WARM);
        site.receives("t", "hot", "v: 9");
        int size = Site.snapshot(site.engine()).length;
        Reading fromHot = Site.reading(null, "t", "hot", null, "battery: 80");
        Reading fromNew = Site.reading(null, "t", "new", null, "battery: 80");

        for (int i = 0; i < 5000; i++) {
            site.receives(true, fromHot, fromNew);
        }

        assertThat(site.story()).containsExactly("warm hot raised 10:00");
        assertThat(site.status("warm").counts().unknownFields()).containsExactly(Map.entry("v", 10_000L));
        assertThat(Site.snapshot(site.engine()).length).isLessThan(size + 1000);
    }

    @Test
    void aMisspeltFieldIsNamedWithASuggestion() {
        Site site = Site.with("name: r, type: t, when: 'tmep > 8'");

        site.receives("t", "s", "temp: 9");

        assertThat(site.why("r", "s")).isEqualTo("tmep > 8 is unknown (tmep is missing; did you mean 'temp'?)");
        assertThat(site.explain("r", "s").warnings())
                .isEqualTo(List.of("no event of type t has had a field 'tmep'; did you mean 'temp'?"));
    }

    @Test
    void aMillionKeysFitInASmallHeap(@TempDir Path folder) throws Exception {
        Path output = folder.resolve("output");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx96m",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        MillionKeys.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(5, TimeUnit.MINUTES)).isTrue();
        } finally {
            process.destroyForcibly();
        }

        assertThat(Files.readString(output))
                .isEqualToIgnoringNewLines("alarms 100, keys kept or shed 1000000, within the limit true");
    }

    static final class MillionKeys {
        private MillionKeys() {}

        public static void main(String[] args) throws IOException {
            Site site = Site.with(WARM);
            for (int batch = 0; batch < 1000; batch++) {
                Reading[] readings = new Reading[1000];
                for (int i = 0; i < readings.length; i++) {
                    double value = batch == 0 && i < 100 ? 9 : 1;
                    readings[i] = new Reading(
                            "id", "t", "device-" + (batch * 1000 + i), Site.START, Fields.of(Map.of("v", value)));
                }
                site.receives(true, readings);
            }
            site.engine().snapshot(OutputStream.nullOutputStream());
            Inspector.Status status = site.status("warm");
            System.out.println("alarms " + status.activeAlarms() + ", keys kept or shed "
                    + (status.keys() + status.counts().get(RuleCounts.Of.SHED_FOR_BUDGET)) + ", within the limit "
                    + (site.engine().inspect().usage().bytes() <= LogRecord.Budget.DEFAULT.bytes()));
        }
    }
}
