package io.meerkat.receiver.appending;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.meerkat.model.Times;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Reading;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SubmissionTest {
    private static final long NOW = Times.parse("2026-01-05T10:00:00Z");

    private static Reading reading(String id, Long time) {
        return new Reading(id, "t", "s", time, Fields.EMPTY);
    }

    @Test
    void eventsAreSortedByTimeAndOneWithoutAUsableTimeCountsAsOfItsArrival() {
        var submission = new Submission(true);
        Stream.of(
                        reading("a little ahead", NOW + 60_000),
                        reading("far ahead", NOW + 3_600_000),
                        reading("untimed", null),
                        reading("unset", 9_000L),
                        reading("newer", NOW - 1),
                        reading("older", NOW - 2),
                        reading("as old", NOW - 2))
                .forEach(submission::add);

        submission.putInTimeOrder(NOW);

        assertThat(submission.readings())
                .extracting(Reading::id)
                .containsExactly("older", "as old", "newer", "far ahead", "untimed", "unset", "a little ahead");
    }

    @Test
    void eachMessageKeepsItsOwnEventsSoThatARedeliveryCanBeLeftOut() {
        var submission = Submission.through("in", false);
        for (int message = 1; message <= 2; message++) {
            submission.add(reading(message + " newer", NOW - 10L * message));
            submission.add(reading(message + " older", NOW - 10L * message - 1));
            submission.putInTimeOrder(NOW);
            submission.endMessage(message, false);
        }

        assertThat(submission.readings())
                .extracting(Reading::id)
                .containsExactly("1 older", "1 newer", "2 older", "2 newer");
    }

    @Test
    void eventsThatWouldFillADecidersHeapAreRefusedThoughTheirTextIsShort() {
        var nested = new Reading(
                null, "t", "s", null, Fields.of(Map.of("all", Collections.nCopies(5_000, Map.of("a", 1.0)))));
        var submission = new Submission(true);

        assertThatThrownBy(() -> Stream.generate(() -> nested).limit(200).forEach(submission::add))
                .hasMessageContaining("64 MiB of memory")
                .hasMessageContaining("at most " + submission.size());
        assertThat(submission.size()).isGreaterThan(20);
    }
}
