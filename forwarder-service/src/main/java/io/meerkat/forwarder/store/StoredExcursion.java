package io.meerkat.forwarder.store;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.model.event.Acknowledgement;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.ExcursionSummary;
import io.meerkat.model.event.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The life of one alarm, from its raise to its clear.
 *
 * @param end null while it is active
 * @param answers its first acknowledgement and its latest ones
 * @param reason why it cleared, when it was not the data that cleared it
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StoredExcursion(
        String alarmId,
        String rule,
        String key,
        String severity,
        String message,
        long start,
        @Nullable Long end,
        @Nullable String reason,
        @Nullable Double peak,
        @Nullable String peakOf,
        List<Answer> answers) {
    // These two bound the size of a row.
    private static final int LONGEST_TEXT = 500;
    private static final int MOST_ANSWERS = 5;

    /** Its time is null if not known. It is on the site's clock, since a key's may be that of an old recording. */
    public record Answer(@Nullable Long time, Acknowledgement acknowledgement) {}

    /** What is known of an alarm once it has had one more composite event. The first need not be its raise. */
    static StoredExcursion after(@Nullable StoredExcursion before, CompositeEvent event) {
        StoredExcursion known = before != null ? before : beginningWith(event);
        boolean cleared = event.state() == CompositeEvent.State.CLEARED;
        ExcursionSummary summary = event.excursion();
        // The clock may have been set meanwhile. One that had not been set gives a length, but no time.
        boolean wasSet = known.start >= Reading.EARLIEST_TRUSTED;
        boolean isSet = event.time() >= Reading.EARLIEST_TRUSTED;
        long from = startOf(event);
        long start = wasSet == isSet ? Math.min(known.start, from) : wasSet ? known.start : from;
        long end = wasSet && !isSet ? start + event.time() - from : event.time();
        return new StoredExcursion(
                known.alarmId,
                known.rule,
                known.key,
                known.severity,
                known.message,
                start,
                cleared ? Long.valueOf(Math.max(start, end)) : known.end,
                cleared ? event.reason() : known.reason,
                summary != null ? summary.peak() : known.peak,
                summary != null ? summary.peakOf() : known.peakOf,
                known.answersAfter(event));
    }

    /** The first answer always stays, since it shows how soon someone responded. */
    private List<Answer> answersAfter(CompositeEvent event) {
        Acknowledgement given = event.acknowledgement();
        if (given == null) {
            return answers;
        }
        if (event.state() != CompositeEvent.State.ACKNOWLEDGED) {
            // Only the clear tells of an acknowledgement from before this history began.
            return answers.isEmpty() ? List.of(new Answer(null, given)) : answers;
        }
        List<Answer> all = new ArrayList<>(answers);
        all.add(new Answer(event.detectedAt(), given));
        if (all.size() > MOST_ANSWERS) {
            all.remove(1);
        }
        return all;
    }

    /** A clear's duration gives the start even of an alarm whose raise this history never had. */
    private static long startOf(CompositeEvent event) {
        ExcursionSummary summary = event.excursion();
        return event.time() - (summary == null ? 0 : Math.round(summary.duration() * 1000));
    }

    private static StoredExcursion beginningWith(CompositeEvent event) {
        return new StoredExcursion(
                Objects.requireNonNull(event.alarmId()),
                event.rule(),
                cut(event.key()),
                event.severity(),
                cut(event.message()),
                event.time(),
                null,
                null,
                null,
                null,
                List.of());
    }

    private static String cut(String text) {
        return text.codePointCount(0, text.length()) <= LONGEST_TEXT
                ? text
                : text.substring(0, text.offsetByCodePoints(0, LONGEST_TEXT)) + "…";
    }
}
