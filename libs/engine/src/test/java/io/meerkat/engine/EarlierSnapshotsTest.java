package io.meerkat.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.engine.testing.Site;
import io.meerkat.model.Times;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The engine of release 0.1.0 wrote the snapshot at 10:02, with simulated sensors in the middle of a hold, an alarm, a mute,
 * a silence, windows, runs and a held event. The expected lines are what that engine went on to give, with the start of
 * each id, since a producer knows by the id what it has already acted on.
 */
class EarlierSnapshotsTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void format1GoesOnAsItsOwnEngineDid(boolean savedAgain) throws IOException {
        Site site;
        try (InputStream snapshot = EarlierSnapshotsTest.class.getResourceAsStream("/snapshots/format-1.snapshot")) {
            site = Site.resuming(Engine.restore(snapshot), "10:02", 9);
        }
        if (savedAgain) {
            site.restores();
        }
        assertThat(site.engine().inspect().alarms())
                .singleElement()
                .matches(alarm -> alarm.rule().equals("damp") && alarm.muted());

        site.receives("t", "a", "c: 56");
        site.receives("door", "a", "open: true");
        site.receives("t", "a", "h: 75");
        site.waits("7m");
        site.receives("t", "b", "h: 5");
        site.receives("t", "a", "c: 56");
        site.waits("3m");

        assertThat(site.composites())
                .extracting(each -> String.join(
                        " ",
                        each.rule(),
                        each.key(),
                        each.state().name(),
                        Times.format(each.time()).substring(11, 16),
                        each.id().substring(0, 8),
                        each.message()))
                .containsExactly(
                        "jump a RAISED 10:02 825e65db from 9",
                        "mean a RAISED 10:02 e595291d 22",
                        "rise a MATCHED 10:02 0624ad09 rise matched for a",
                        "rise-too a MATCHED 10:02 a52b5ff1 rise-too matched for a",
                        "door a RAISED 10:02 daff63dc door raised for a",
                        "damp a RAISED 10:02 d22a163e damp raised for a",
                        "sorted a RAISED 10:01 014cb806 sorted raised for a",
                        "damp a REMINDER 10:07 2e5b34d1 damp reminder for a",
                        "silent dead RAISED 10:08 2fa59d39 silent raised for dead",
                        "damp b REMINDER 10:08 831b170d damp reminder for b",
                        "silent b RAISED 10:09 3e1772ff silent raised for b",
                        "damp b CLEARED 10:09 2422829d damp cleared for b",
                        "silent b CLEARED 10:09 5f09e2aa silent cleared for b",
                        "jump a CLEARED 10:09 983c86f1 from 56",
                        "held a RAISED 10:11 e21b1b9f at 56",
                        "damp a REMINDER 10:12 b5db4e89 damp reminder for a");
    }
}
