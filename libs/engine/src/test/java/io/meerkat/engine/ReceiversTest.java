package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.rule.RuleCounts;
import io.meerkat.engine.testing.Site;
import io.meerkat.messages.LogRecord;
import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.Spooled;
import io.meerkat.messages.Stamp;
import io.meerkat.model.event.CompositeEvent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The engine on a log that several receivers write. */
class ReceiversTest {
    private static final String THREE_STEPS =
            "name: r, within: 1m, pattern: [{name: a, type: a}, {name: b, type: b}, {name: c, type: c}]";
    private static final String WARM = "name: warm, type: t, when: 'v > 8'";

    private static Stamp stamp(String receiver, long millis) {
        return new Stamp(receiver, Site.START + millis, millis, List.of());
    }

    private static EventBatch batch(String receiver, long millis, long sequence, String type, String data) {
        return new EventBatch(
                stamp(receiver, millis), sequence, List.of(Site.reading(null, type, "s", null, data)), true);
    }

    private static Spooled backlog(String receiver, long millis, EventBatch... batches) {
        return new Spooled(stamp(receiver, millis), List.of(), false, false, 0, List.of(batches));
    }

    private static Site with(String rule, String... receivers) {
        Site site = Site.with(rule);
        for (String receiver : receivers) {
            site.applies(backlog(receiver, 0));
        }
        return site;
    }

    @Test
    void stepsSpooledAtThreeReceiversGiveTheCompositeEventThatTheyWouldHaveGivenLive() {
        List<EventBatch> steps =
                List.of(batch("x", 1_000, 0, "a", ""), batch("y", 1_001, 0, "b", ""), batch("z", 1_002, 0, "c", ""));
        Site live = with(THREE_STEPS, "x", "y", "z");
        steps.forEach(live::applies);

        Site site = with(THREE_STEPS, "x", "y", "z");
        site.applies(backlog("z", 600_000, steps.get(2)));
        site.applies(backlog("y", 601_000, steps.get(1)));
        site.applies(backlog("x", 602_000, steps.get(0)));
        for (int second = 603; second < 615; second++) {
            site.applies(backlog("x", second * 1_000L, steps.get(0)));
        }

        assertThat(site.composites())
                .extracting(CompositeEvent::id)
                .containsExactly(live.composites().get(0).id());
    }

    @Test
    void aLiveEventWithoutADeviceTimeIsNeverLateButAStragglerBehindItsSourceIs() {
        Site site = with(WARM, "x", "y");
        site.applies(batch("x", 1_000, 0, "t", "v: 1"));
        site.applies(batch("y", 995, 0, "t", "v: 9"));
        assertThat(site.story()).containsExactly("warm s raised 10:00:01");

        site.applies(batch("x", 60_000, 1, "t", "v: 9"));
        site.applies(backlog("y", 61_000, batch("y", 30_000, 1, "t", "v: 1")));

        assertThat(site.story()).hasSize(1);
        assertThat(site.status("warm").counts().get(RuleCounts.Of.LATE)).isEqualTo(1);
    }

    @Test
    void aStragglerThatIsItsSourcesNewestStillRaises() {
        Site site = with(WARM, "x", "y");
        site.applies(new LogRecord.Tick(stamp("x", 60_000)));
        site.applies(backlog("y", 61_000, batch("y", 30_000, 0, "t", "v: 9")));

        assertThat(site.story()).containsExactly("warm s raised 10:00:30");
    }

    @Test
    void aNodeThatBootsIn1970AndThenJumpsToTodayFiresAndExpiresNothing() {
        Site site = Site.with(THREE_STEPS, "name: quiet, type: a, silentFor: 2m");
        site.receives("a", "s", "");
        site.applies(Spooled.opening(new Stamp("booted", 9_000, 9_000, List.of()), List.of("receiver-0")));
        var reading = Site.reading(null, "b", "s", null, "");
        site.applies(new EventBatch(new Stamp("booted", 10_000, 10_000, List.of()), 0, List.of(reading), true));
        long today = Site.START + Duration.ofDays(1).toMillis();
        site.applies(new LogRecord.Tick(new Stamp("booted", today, 11_000, List.of())));
        assertThat(site.story()).isEmpty();

        reading = Site.reading(null, "c", "s", null, "");
        site.applies(new EventBatch(new Stamp("booted", today + 1_000, 12_000, List.of()), 1, List.of(reading), true));

        assertThat(site.story()).containsExactly("r s matched 10:00:01");
    }

    @Test
    void anOutcomeCountsOnceWhateverItsStatusAndHoweverMuchLater() {
        Site site = Site.with("name: ended, pattern: [{name: a, type: meerkat.action}]");
        site.applies(new LogRecord.ActionOutcome("run-1", "pump", "r", "succeeded", "s", Map.of(), Site.START));
        site.restartsAfter("3d");
        site.applies(new LogRecord.ActionOutcome("run-1", "pump", "r", "unknown", "s", Map.of(), Site.START + 1));
        assertThat(site.composites()).hasSize(1);

        site.applies(new LogRecord.ActionOutcome("run-2", "pump", "r", "unknown", "s", Map.of(), Site.START + 1));
        assertThat(site.composites()).hasSize(2);
    }
}
