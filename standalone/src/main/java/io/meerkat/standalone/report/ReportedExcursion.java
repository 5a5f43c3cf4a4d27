package io.meerkat.standalone.report;

import io.meerkat.model.event.Acknowledgement;
import io.meerkat.model.value.Node;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One alarm, as a site tells of it. Text that it lacks is empty.
 *
 * @param end null while it is active
 */
record ReportedExcursion(
        String alarmId,
        String rule,
        String key,
        String severity,
        String message,
        long start,
        @Nullable Long end,
        String reason,
        @Nullable Double peak,
        String peakOf,
        List<Answer> answers) {
    /** @param time null if it was given before the history began */
    record Answer(@Nullable Long time, String by, String note, boolean falseAlarm) {
        static Answer of(Node answer) {
            return new Answer(
                    answer.get("time").ifPresent(ReportedExcursion::timeOf),
                    text(answer, "by"),
                    text(answer, "note"),
                    text(answer, "verdict").equals(Acknowledgement.FALSE_ALARM));
        }
    }

    /** Reads an item of {@code /excursions}, or one of {@code /alarms}, which has other names for its start and its answer. */
    static ReportedExcursion of(Node item) {
        return new ReportedExcursion(
                text(item, "alarmId"),
                text(item, "rule"),
                text(item, "key"),
                text(item, "severity"),
                text(item, "message"),
                timeOf(item.get(item.get("start").isPresent() ? "start" : "raisedAt")),
                item.get("end").ifPresent(ReportedExcursion::timeOf),
                text(item, "reason"),
                item.get("peak").ifPresent(Node::number),
                text(item, "peakOf"),
                item.get("acknowledgement").isPresent()
                        ? List.of(Answer.of(item.get("acknowledgement")))
                        : item.get("acknowledgements").items(Answer::of));
    }

    /** Only the active alarm has its peak so far, and an acknowledgement from before the history began. */
    ReportedExcursion completedBy(@Nullable ReportedExcursion active) {
        if (active == null) {
            return this;
        }
        ReportedExcursion newer = end == null ? active : this;
        return new ReportedExcursion(
                alarmId,
                rule,
                key,
                severity,
                message,
                start,
                end,
                reason,
                newer.peak,
                newer.peakOf,
                answers.isEmpty() ? active.answers : answers);
    }

    boolean falseAlarm() {
        return answers.stream().anyMatch(Answer::falseAlarm);
    }

    static long timeOf(Node time) {
        return Instant.parse(time.text()).toEpochMilli();
    }

    /** An active alarm counts up to now. */
    long endOr(long now) {
        return end != null ? end : Math.max(start, now);
    }

    long millis(long now) {
        return endOr(now) - start;
    }

    private static String text(Node item, String property) {
        return item.get(property).value() instanceof String text ? text : "";
    }
}
