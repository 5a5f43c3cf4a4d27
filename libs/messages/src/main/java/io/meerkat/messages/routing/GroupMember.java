package io.meerkat.messages.routing;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An alarm in one group of one route, and who has been told of it.
 *
 * @param clear null while the alarm is active
 * @param since when its batch went, which is what {@code after} counts from
 * @param told for each action that is owed the clear, the {@code after} of the last step by which it was told
 * @param silencedUntil when a mute that had held back its first message ended, or else 0
 * @param standsFor how many alarms it counts as, which is one unless it is a {@link Tallies tally}
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record GroupMember(
        RoutedAlarm alarm,
        Phase phase,
        @Nullable Quiet quiet,
        @Nullable Clear clear,
        long since,
        Map<String, Long> told,
        long silencedUntil,
        long standsFor) {
    /** In {@link #told}, for an action that knows only of the key's earlier alarm. */
    private static final long OUT_OF_DATE = -1;

    /** Where a member is on its way through the route. */
    public enum Phase {
        /** It waits for its group's next batch. */
        NEW,
        /** The route's steps apply to it. */
        OPEN,
        /** The route covers it no longer, and it stays only so that its clear is told. */
        UNCOVERED
    }

    /**
     * How an alarm ended.
     *
     * @param time on the key's clock
     * @param at on the receiver's clock
     */
    public record Clear(String message, long time, long at) {}

    static GroupMember of(RouteNews.Covered news) {
        // Someone has answered such an alarm before the route knew of it.
        boolean answered = news.standing() && news.quiet() == Quiet.ACKNOWLEDGED;
        return new GroupMember(news.alarm(), answered ? Phase.OPEN : Phase.NEW, news.quiet(), null, 0, Map.of(), 0, 1);
    }

    /**
     * The member once its key's alarm has been announced again. An alarm that returns before its clear was told goes on
     * as if it had never cleared, so one that flaps is told once and still escalates. That does not hold if somebody had
     * answered the earlier one, since nobody may be minding this one.
     */
    GroupMember renewed(RouteNews.Covered news, boolean regrouped) {
        boolean isNews = !news.alarm().id().equals(alarm.id()) && (quiet != null || regrouped);
        if (!isNews) {
            Phase next = phase == Phase.UNCOVERED ? Phase.OPEN : phase;
            return new GroupMember(news.alarm(), next, news.quiet(), null, since, told, silencedUntil, 1);
        }
        Map<String, Long> stale = new TreeMap<>(told);
        stale.replaceAll((action, after) -> OUT_OF_DATE);
        return new GroupMember(news.alarm(), Phase.NEW, news.quiet(), null, 0, stale, 0, 1);
    }

    GroupMember quieted(@Nullable Quiet now, long at) {
        boolean letGo = phase == Phase.NEW && isSilenced() && (now == null || !now.silences());
        return new GroupMember(alarm, phase, now, clear, since, told, letGo ? at : silencedUntil, standsFor);
    }

    GroupMember cleared(Clear how) {
        return new GroupMember(alarm, phase, quiet, how, since, told, silencedUntil, standsFor);
    }

    GroupMember in(Phase next, long from) {
        return new GroupMember(alarm, next, quiet, clear, from, told, silencedUntil, standsFor);
    }

    GroupMember toldBy(RoutePlan.Duty step) {
        Map<String, Long> more = new TreeMap<>(told);
        more.put(step.action(), step.afterMillis());
        return new GroupMember(alarm, phase, quiet, clear, since, Map.copyOf(more), silencedUntil, standsFor);
    }

    /** As a tally. That does not note when a mute ended, so it tells of an alarm that comes back only to clear. */
    GroupMember counting(RoutedAlarm example, long count) {
        return new GroupMember(example, phase, quiet, clear, since, told, 0, count);
    }

    /** A tally is as old as the oldest alarm that it has had, so none is escalated late. */
    GroupMember plus(GroupMember more) {
        return in(phase, Math.min(since, more.since)).counting(alarm, standsFor + more.standsFor);
    }

    /** Whether one tally can count both. */
    boolean standsLike(GroupMember other) {
        return phase == other.phase
                && quiet == other.quiet
                && (clear == null) == (other.clear == null)
                && alarm.isMatch() == other.alarm.isMatch()
                && alarm.rule().equals(other.alarm.rule())
                && alarm.severity().equals(other.alarm.severity())
                && told.equals(other.told);
    }

    public boolean active() {
        return clear == null && !alarm.isMatch();
    }

    public boolean awaitsBatch() {
        return awaitsFirstMessage() || clear != null;
    }

    boolean isSilenced() {
        return quiet != null && quiet.silences();
    }

    boolean awaitsFirstMessage() {
        return phase == Phase.NEW && !isSilenced();
    }

    /** Whether it has come back from a mute only to clear, as the last alarms of a repair do. */
    boolean isAftermath(long waitMillis) {
        return clear != null && silencedUntil != 0 && clear.at() - silencedUntil < waitMillis;
    }

    /** Whether nobody has been told of it or will be. */
    boolean isOfNoInterest() {
        return told.isEmpty() && (phase == Phase.UNCOVERED || (clear != null && !awaitsFirstMessage()));
    }

    boolean isUnanswered() {
        return phase == Phase.OPEN && active() && quiet == null;
    }

    boolean isNewsTo(RoutePlan.Duty step) {
        return told.getOrDefault(step.action(), OUT_OF_DATE) < step.afterMillis();
    }
}
