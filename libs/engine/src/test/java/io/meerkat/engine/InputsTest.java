package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.testing.Site;
import io.meerkat.messages.BatchOrigin;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.Tick;
import io.meerkat.messages.Stamp;
import io.meerkat.model.Durations;
import io.meerkat.model.event.CompositeEvent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An input's outage puts its keys' silence off, but not for ever. Each test also runs an engine that is restored again and again. */
class InputsTest {
    private static final String SILENT = "name: silent, type: t, silentFor: 2m";
    private static final String UNSHUT =
            "name: unshut, within: 2m, pattern: [{name: a, type: open}, {name: b, type: shut, not: true}]";

    /** Each input with a subscription, and the receiver that has it connected or else nothing. */
    private final Map<String, String> holders = new LinkedHashMap<>(Map.of("mqtt", "one"));

    private final Map<String, String> rejecting = new LinkedHashMap<>();
    private final Random random = new Random(1);
    private final Map<String, Long> sequences = new LinkedHashMap<>();
    private List<String> receivers = List.of("one");
    private String slowing;
    private Site site;
    private Engine twin;
    private long now;

    private void start(String... rules) {
        holders.put("kafka", "one");
        site = Site.with(rules);
        twin = Site.restored(site.engine());
        waits("0s");
    }

    private Stamp stamp(String receiver) {
        List<String> connected = holders.keySet().stream()
                .filter(input -> holders.get(input).equals(receiver))
                .toList();
        List<String> others = holders.keySet().stream()
                .filter(input -> !connected.contains(input))
                .toList();
        return new Stamp(receiver, Site.START + now, now, connected, others, Map.copyOf(rejecting), slowing);
    }

    private void apply(LogRecord record) {
        twin = random.nextInt(20) == 0 ? Site.restored(twin) : twin;
        assertThat(twin.apply(record)).isEqualTo(site.applies(record));
        assertThat(twin.inspect().digest()).isEqualTo(site.engine().inspect().digest());
    }

    private void waits(String duration) {
        long end = now + Durations.parse(duration).toMillis();
        do {
            now = Math.min(end, now + 1000);
            receivers.forEach(receiver -> apply(new Tick(stamp(receiver))));
        } while (now < end);
    }

    /** With no input, it is posted. */
    private void receives(String input, String type, String source) {
        String receiver = input == null ? receivers.get(0) : holders.get(input);
        apply(new EventBatch(
                stamp(receiver),
                sequences.merge(receiver, 1L, Long::sum),
                List.of(Site.reading(null, type, source, null, "v: 9")),
                true,
                input == null
                        ? null
                        : new BatchOrigin(
                                input, false, List.of(new BatchOrigin.Part(BatchOrigin.UNMARKED, 1, false)))));
    }

    @Test
    void onlyTheSensorsOfTheInputThatIsDownWaitAndThenTheirSilenceGoesOn() {
        start(SILENT);
        receives("mqtt", "t", "shed");
        receives("kafka", "t", "road");
        receives(null, "t", "posted");
        waits("30s");

        holders.put("mqtt", "");
        waits("100s");
        assertThat(site.story()).containsExactly("silent road raised 10:02", "silent posted raised 10:02");
        assertThat(site.why("silent", "shed")).contains("the input 'mqtt' is not connected");

        holders.put("mqtt", "one");
        waits("2m");
        assertThat(site.story()).hasSize(3).endsWith("silent shed raised 10:03:41");
        assertThat(site.composites().get(2).message()).isEqualTo("silent raised for shed");
    }

    @ParameterizedTest
    @CsvSource({"2m, 10:04", "10s, 10:00:40"})
    void anInputThatStaysDownPutsASilenceOffByItsLengthOrHalfAMinute(String silentFor, String raised) {
        start("name: silent, type: t, message: no word, expect: [new], silentFor: " + silentFor);
        receives("mqtt", "t", "shed");

        holders.put("mqtt", "");
        waits("1h");

        assertThat(site.story())
                .containsExactlyInAnyOrder("silent shed raised " + raised, "silent new raised " + raised);
        assertThat(site.composites())
                .extracting(CompositeEvent::message)
                .containsOnly("no word (the input 'mqtt' is not connected)");
    }

    @Test
    void anInputThatKeepsFailingCannotPutASilenceOffForEver() {
        start(SILENT);
        receives("mqtt", "t", "shed");

        for (int i = 0; i < 10; i++) {
            holders.put("mqtt", "");
            waits("59s");
            holders.put("mqtt", "one");
            waits("1s");
        }

        assertThat(site.story()).containsExactly("silent shed raised 10:04");
    }

    @Test
    void anInputThatIsDownForMoreThanAReconnectionIsOneAlarm() {
        start();
        for (String outage : List.of("10s", "5m")) {
            holders.put("mqtt", "");
            waits(outage);
            holders.put("mqtt", "one");
            waits("50s");
        }

        assertThat(site.troubleStory())
                .containsExactly("meerkat.input-down mqtt raised 10:01:21", "meerkat.input-down mqtt cleared 10:06:01");
    }

    @Test
    void sendersThatAreSlowedAreNotSilentAtOnceAndTheOverloadIsAnAlarm() {
        start(SILENT);
        Stream.of("held", "dead").forEach(source -> receives("mqtt", "t", source));
        receives(null, "t", "refused");

        slowing = "senders are slowed";
        waits("3m");
        slowing = null;
        receives("mqtt", "t", "held");
        receives(null, "t", "refused");
        waits("90s");

        assertThat(site.story()).containsExactly("silent dead raised 10:04");
        assertThat(site.troubleStory())
                .containsExactly("meerkat.overloaded site raised 10:00:11", "meerkat.overloaded site cleared 10:03:04");
    }

    @Test
    void anInputThatRejectsAllItGetsIsOneAlarm() {
        start();
        rejecting.put("kafka", "line 1: expected JSON");
        waits("1m");
        rejecting.clear();
        waits("1m");

        assertThat(site.troubleStory())
                .containsExactly(
                        "meerkat.input-rejects kafka raised 10:00:11", "meerkat.input-rejects kafka cleared 10:01:01");
        assertThat(site.troubles().get(0).message()).endsWith("line 1: expected JSON");
    }

    @Test
    void anAbsenceWaitsAndIsEndedByAnEventThatWasQueuedMeanwhile() {
        start(UNSHUT);
        receives("mqtt", "open", "shut-meanwhile");
        receives("mqtt", "open", "left-open");
        waits("1m");

        holders.put("mqtt", "");
        waits("179s");
        holders.put("mqtt", "one");
        waits("1s");
        receives("mqtt", "shut", "shut-meanwhile");
        receives("mqtt", "open", "opened-later");
        waits("3m");

        assertThat(site.story()).containsExactly("unshut left-open matched 10:05", "unshut opened-later matched 10:06");
    }

    @Test
    void holdsAndRemindersGoOn() {
        start("name: warm, type: t, when: v > 8, for: 1m, remind: 1m");
        receives("mqtt", "t", "shed");

        holders.put("mqtt", "");
        waits("2m");

        assertThat(site.story()).containsExactly("warm shed raised 10:01", "warm shed reminder 10:02");
    }

    @Test
    void aKeyThatTurnsToAnotherInputIsJudgedByThat() {
        start(SILENT);
        receives("mqtt", "t", "shed");
        holders.put("mqtt", "");
        waits("3m");

        receives(null, "t", "shed");
        waits("3m");

        assertThat(site.story()).containsExactly("silent shed raised 10:05");
    }

    @Test
    void aReceiverThatDoesNotHoldTheInputCountsOnlyOnceTheHolderHasGone() {
        receivers = List.of("one", "two");
        start(SILENT);
        receives("mqtt", "t", "early");
        waits("1m");
        receives("mqtt", "t", "late");
        waits("1m");

        receivers = List.of("two");
        waits("119s");
        holders.put("mqtt", "two");
        waits("2m");

        assertThat(site.story()).containsExactly("silent early raised 10:02", "silent late raised 10:05");
    }

    @Test
    void anOutageOfTheWholeSiteIsNotCountedTwice() {
        start(SILENT);
        receives("mqtt", "t", "shed");
        waits("119s");

        now += 299_000;
        holders.put("mqtt", "");
        waits("60s");
        holders.put("mqtt", "one");
        waits("1m");

        assertThat(site.story()).containsExactly("silent shed raised 10:08");
    }

    @Test
    void theSensorsOfADeletedInputFallSilent() {
        start(SILENT);
        receives("mqtt", "t", "shed");
        holders.put("mqtt", "");
        waits("1m");
        holders.remove("mqtt");
        waits("3m");

        assertThat(site.story()).containsExactly("silent shed raised 10:03:11");
    }
}
