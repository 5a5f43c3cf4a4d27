package io.meerkat.sequencer;

import static io.meerkat.sequencer.Senders.START;
import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.LogRecord.Spooled;
import io.meerkat.messages.Stamp;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import io.meerkat.sequencer.Senders.Sender;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SequencerTest {
    private static final long HOUR = 3_600_000;

    private final Senders site = new Senders();
    private final Sender a = site.open(0);

    private Sender second(long skew) {
        site.tick(3, a);
        Sender b = site.open(skew);
        site.tick(3, a, b);
        return b;
    }

    private Sender aBriefLifeBetweenTwoOutages() {
        site.now += 6_000;
        Sender brief = a.successor();
        brief.drains(false, List.of());
        site.tick(3, brief);
        brief.sends("1");
        site.now += 6_000;
        return brief;
    }

    @Test
    void rejectingInputsSurviveACorrectedClockAndASnapshot() {
        site.tick(3, a);
        Sender b = site.open(HOUR);
        b.rejecting = Map.of("meters", "not valid JSON");
        b.sends("1");
        site.tick(3, a, b);

        Stamp corrected = site.withEvents().get(0).batch().stamp();
        assertThat(corrected.wall()).isLessThan(START + HOUR);
        assertThat(corrected.rejecting()).isEqualTo(b.rejecting);
        assertThat(site.releasesAcrossRestores()).isEqualTo(site.releases);
    }

    @Test
    void aReceiverThatDiesOrJoinsCausesNoPause() {
        second(0);
        site.tick(2, a);
        a.sends("1");
        assertThat(site.sources()).containsExactly("1");

        site.open(0).sends("2");
        assertThat(site.sources()).containsExactly("1", "2");
    }

    @Test
    void aQuickRestartIsAGapUnlessAnotherReceiverWasListening() {
        site.tick(3, a);
        site.now += 2_000;
        Sender next = a.successor();
        next.drains(false, List.of());
        assertThat(site.last().gap()).isEqualTo(2_000);

        site.tick(3, next);
        Sender other = site.open(0);
        site.tick(3, other, next);
        site.now += 2_000;
        Sender third = next.successor();
        third.drains(false, List.of());
        site.tick(3, third, other);

        assertThat(site.releasesAcrossRestores())
                .filteredOn(each -> each.gap() > 0)
                .hasSize(1);
    }

    @Test
    void aRepeatIsDroppedHoursAndManyLivesLater() {
        EventBatch batch = a.accept("once");
        site.write(batch);
        Sender latest = a;
        for (int i = 0; i < 500; i++) {
            site.now += 60_000;
            latest = latest.successor();
            latest.drains(false, List.of(batch));
        }

        assertThat(site.sources()).containsExactly("once");
    }

    @Test
    void aReceiverThatDoesNotReturnIsGivenUpAndItsBacklogIsThenLateAndHoldsNobodyUp() {
        Sender b = second(0);
        site.now += 1_000;
        EventBatch early = b.accept("early");
        site.now += HOUR;
        a.drains(false, List.of(a.accept("1")));
        site.tick(10, a);
        assertThat(site.sources()).isEmpty();
        site.tick(1, a);
        assertThat(site.sources()).containsExactly("1");

        b.drains(true, List.of(early));
        a.sends("2");

        assertThat(site.sources()).containsExactly("1", "early", "2");
        assertThat(site.withEvents()).extracting(Release::straggler).containsExactly(false, true, false);
        assertThat(site.withEvents().get(1).batch()).isEqualTo(early);
    }

    @Test
    void aHoleHoldsWhatFollowsUntilItIsFilled() {
        Sender b = second(0);
        a.sends("1");
        site.now += 10;
        EventBatch lost = a.accept("2");
        site.now += 10;
        EventBatch next = a.accept("3");
        site.write(next);
        site.tick(2, a, b);
        b.sends("4");
        assertThat(site.sources()).containsExactly("1");

        a.drains(false, List.of(lost, next));

        assertThat(site.sources()).containsExactly("1", "2", "3", "4");
    }

    @Test
    void aLifeThatEndedSoonAfterItSpokeStaysBeforeItsSuccessor() {
        Sender b = second(0);
        site.now += 6_000;
        Sender brief = a.successor();
        brief.drains(false, List.of(brief.accept("1")));
        site.now += 9_000;
        Sender next = brief.successor();
        EventBatch spooled = next.accept("2");
        site.now += 3_000;
        next.drains(false, List.of(spooled));

        Sender other = b.successor();
        other.drains(false, List.of());
        site.tick(2, next, other);

        assertThat(site.sources()).containsExactly("1", "2");
    }

    @Test
    void aNewcomerThatHasDiedHasNoVoteOnTheTime() {
        Sender b = second(0);
        Sender brief = aBriefLifeBetweenTwoOutages();
        Sender next = brief.successor();
        next.drains(false, List.of(next.accept("2")));

        site.now += 2_000;
        Sender other = b.successor();
        other.drains(false, List.of());
        site.tick(2, next, other);

        assertThat(site.sources()).containsExactly("1", "2");
        assertThat(site.releases).allMatch(release -> release.step() == 0);
    }

    @Test
    void norHasOneThatMayHaveDiedInAnOutageThatTheLogDoesNotShow() {
        Sender b = second(0);
        Sender brief = aBriefLifeBetweenTwoOutages();
        Sender other = b.successor();
        EventBatch spooled = other.accept("2");
        site.now += 2_000;

        other.drains(false, List.of(spooled));
        Sender next = brief.successor();
        next.drains(false, List.of());
        site.tick(2, next, other);

        assertThat(site.sources()).containsExactly("1", "2");
    }

    @Test
    void aBacklogFromAfterItsClockWasSetIsPlacedByThatClock() {
        Sender b = second(HOUR);
        b.skew = 0;
        site.now += 10_000;
        List<EventBatch> ofA = new ArrayList<>();
        List<EventBatch> ofB = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            site.now += 5;
            (i % 2 == 0 ? ofA : ofB).add((i % 2 == 0 ? a : b).accept("" + i));
        }
        // Its anchor was a guess, and is half a second out.
        ofB.replaceAll(batch -> new EventBatch(
                new Stamp(b.id, batch.stamp().wall(), batch.stamp().elapsed() - 500, List.of()),
                batch.firstSequence(),
                batch.readings(),
                true));

        a.drains(false, ofA);
        b.successor().drains(false, ofB);
        site.tick(2, a);

        assertThat(site.sources()).containsExactly("0", "1", "2", "3");
    }

    @Test
    void aHoleThatIsNeverFilledIsGivenUp() {
        a.sends("1");
        a.accept("2");
        a.sends("3");
        site.tick(11, a);

        assertThat(site.sources()).containsExactly("1", "3");
    }

    @Test
    void aReceiverThatIsAloneIsNeverWaitedFor() {
        site.now += HOUR;
        Sender next = site.new Sender();
        site.write(new Spooled(next.stamp(), List.of(), true, false, 0, List.of()));
        assertThat(site.last().gap()).isEqualTo(HOUR);
        next.sends("1");
        next.accept("refused");
        next.sends("2");

        assertThat(site.sources()).containsExactly("1", "2");
    }

    @Test
    void whatIsHeldIsBounded() {
        second(0);
        site.now += 1_000;
        Reading heavy = new Reading(null, "t", "s", null, Fields.of(Map.of("text", "x".repeat(1 << 20))));
        for (int i = 0; i < 40; i++) {
            a.drains(true, List.of(a.accept(heavy)));
        }

        assertThat(site.withEvents().size()).isEqualTo(40 - 31);
    }

    @Test
    void aBacklogThatNeverComesDoesNotStopTimeForGood() {
        Sender b = second(0);
        b.drains(true, List.of());
        site.now += 1;
        a.sends("1");
        for (int i = 0; i < 20; i++) {
            assertThat(site.sources()).isEmpty();
            site.tick(1, a);
            b.drains(true, List.of());
        }

        assertThat(site.sources()).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(longs = {-1_767_607_200_000L, -HOUR, 8_000, HOUR})
    void aSecondReceiverWithAWrongClockNeitherMovesNorFreezesTime(long skew) {
        Sender b = second(skew);
        b.sends("1");
        site.now += 250;
        b.sends("2");
        site.tick(60, b, a);

        assertThat(site.last().now()).isEqualTo(site.now);
        assertThat(site.releases).allMatch(each -> each.step() == 0 && each.gap() == 0 && !each.straggler());
        long first = site.withEvents().get(0).batch().stamp().wall();
        assertThat(first).isBetween(START + 5_000, START + 6_000);
        assertThat(site.withEvents().get(1).batch().stamp().wall()).isEqualTo(first + 250);
    }

    @Test
    void aWrongClockDoesNotTakeOverByBeingFirstBackAfterAnOutage() {
        Sender b = second(-START);
        site.now += HOUR;
        b.drains(false, List.of(b.accept("1")));
        site.tick(1, a, b);

        assertThat(site.sources()).containsExactly("1");
        assertThat(site.releases).allMatch(each -> each.step() == 0 && each.wall() == START + each.now());
    }

    @Test
    void receivedIsLeftAsItIsWhenClocksAgree() {
        Sender b = second(-700);
        a.sends("1");
        EventBatch behind = b.accept("2");
        site.write(behind);

        assertThat(site.last().batch()).isEqualTo(behind);
        assertThat(site.last().straggler()).isFalse();
    }

    @Test
    void theMajoritysClockWinsWithOneStepAndNoTimePasses() {
        Sender b = second(HOUR);
        Sender c = site.open(HOUR);
        site.tick(30, a, b, c);

        assertThat(site.releases.stream().filter(each -> each.step() != 0))
                .singleElement()
                .satisfies(each -> assertThat(each.step()).isBetween(HOUR - 1_000, HOUR + 1_000));
        assertThat(site.last().now()).isBetween(site.now, site.now + 1_000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReceiverThatWasSuspendedKeepsTimeAfterTheOtherDies(boolean wallStoodToo) {
        Sender b = second(0);
        site.tick(600, a);
        b.bornAt += 600_000;
        b.skew = wallStoodToo ? -600_000 : 0;
        site.tick(3, a, b);
        site.tick(30, b);

        assertThat(site.last().now()).isBetween(site.now - 2_000, site.now);
    }
}
