package io.meerkat.messages.routing;

import io.meerkat.messages.routing.GroupMember.Phase;
import io.meerkat.messages.routing.RoutePlan.Duty;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The alarms that one route tells of together. New alarms and clears are gathered, and go out as a batch. From then on,
 * each step that is on duty is told of an alarm that has stood unanswered for the step's {@code after}.
 *
 * <p>All its times come from turns. So after an outage, the backlog is gathered like any other burst, and nothing is
 * escalated before anyone could have answered.
 */
public final class AlarmGroup {
    /** Stands for a time that is not set, and for one that never comes. */
    public static final long NEVER = Long.MAX_VALUE;

    /** Takes the changes that a turn makes to members. A null member has left. */
    interface Changes {
        void put(String subject, @Nullable GroupMember member);
    }

    final String route;
    final GroupKey key;
    final Map<String, GroupMember> members = new HashMap<>();

    /** The subjects of those members that are {@link Tallies tallies}. */
    final Set<String> tallies = new TreeSet<>();

    /** When the next batch began to gather, and when the last one went. */
    long gatheringSince = NEVER;

    long batchedAt = NEVER;

    AlarmGroup(String route, GroupKey key) {
        this.route = route;
        this.key = key;
    }

    public String route() {
        return route;
    }

    /** What its messages have as their key. */
    public String name() {
        return key.values().isEmpty() ? route : key.display();
    }

    public GroupKey key() {
        return key;
    }

    public Collection<GroupMember> members() {
        return Collections.unmodifiableCollection(members.values());
    }

    /** How many alarms and matches some of its members stand for. */
    public long count(Predicate<GroupMember> which) {
        return members.values().stream()
                .filter(which)
                .mapToLong(GroupMember::standsFor)
                .sum();
    }

    /** When the next message is due under this plan, as things stand. Any time up to {@code now} means at once. */
    public long nextMessageAt(RoutePlan plan, long now) {
        long next = hasNews() ? batchAt(plan, Math.min(gatheringSince, now)) : NEVER;
        for (Duty step : plan.onDuty()) {
            next = Math.min(next, dueAt(step));
        }
        return next;
    }

    /** When a turn would next change something. */
    long nextTurnAt(RoutePlan plan, long now) {
        if (hasNews() != (gatheringSince != NEVER)) {
            return now;
        }
        return members.isEmpty() ? forgottenAt(plan) : nextMessageAt(plan, now);
    }

    /** An empty group is kept for as long as its last batch could delay the next. */
    long forgottenAt(RoutePlan plan) {
        return batchedAt == NEVER ? Long.MIN_VALUE : batchedAt + plan.intervalMillis() - plan.waitMillis();
    }

    /** Returns the messages that are due. Those for one action are in the order in which they must be sent. */
    List<RouteMessage> take(RoutePlan plan, long at, Changes changes) {
        gatheringSince = hasNews() ? Math.min(gatheringSince, at) : NEVER;
        boolean batchGoes = gatheringSince != NEVER && batchAt(plan, gatheringSince) <= at;
        Set<String> newcomers = batchGoes ? admitNewcomers(plan, at, changes) : Set.of();
        List<RouteMessage> messages = new ArrayList<>();
        for (Duty step : plan.onDuty()) {
            boolean isFirst = step.afterMillis() == 0;
            if ((isFirst && !newcomers.isEmpty()) || dueAt(step) <= at) {
                List<GroupMember> news = members.values().stream()
                        .filter(member -> member.isNewsTo(step))
                        .filter(member -> member.isUnanswered()
                                || (isFirst && newcomers.contains(member.alarm().subject())))
                        .toList();
                news.forEach(member -> changes.put(member.alarm().subject(), member.toldBy(step)));
                if (!news.isEmpty()) {
                    messages.add(new MessageWriter(plan, this, at).ofAlarms(step, news));
                }
            }
        }
        if (batchGoes) {
            tellClears(plan, at, changes, messages);
            gatheringSince = NEVER;
            batchedAt = at;
        }
        return messages;
    }

    void retime(LongUnaryOperator change, Changes changes) {
        gatheringSince = gatheringSince == NEVER ? NEVER : change.applyAsLong(gatheringSince);
        batchedAt = batchedAt == NEVER ? NEVER : change.applyAsLong(batchedAt);
        for (GroupMember member : List.copyOf(members.values())) {
            if (member.phase() != Phase.NEW) {
                changes.put(member.alarm().subject(), member.in(member.phase(), change.applyAsLong(member.since())));
            }
        }
    }

    private Set<String> admitNewcomers(RoutePlan plan, long at, Changes changes) {
        Set<String> newcomers = new HashSet<>();
        for (GroupMember member : List.copyOf(members.values())) {
            if (member.awaitsFirstMessage() && !member.isAftermath(plan.waitMillis())) {
                newcomers.add(member.alarm().subject());
                changes.put(member.alarm().subject(), member.in(Phase.OPEN, at));
            }
        }
        return newcomers;
    }

    /** Whoever was told of an alarm is told of its clear, even if off duty by now or no longer in the route. */
    private void tellClears(RoutePlan plan, long at, Changes changes, List<RouteMessage> messages) {
        Map<String, List<GroupMember>> byAction = new TreeMap<>();
        for (GroupMember member : List.copyOf(members.values())) {
            if (!member.active()) {
                changes.put(member.alarm().subject(), null);
            }
            if (member.clear() != null) {
                member.told()
                        .keySet()
                        .forEach(action -> byAction.computeIfAbsent(action, unused -> new ArrayList<>())
                                .add(member));
            }
        }
        byAction.forEach(
                (action, cleared) -> messages.add(new MessageWriter(plan, this, at).ofClears(action, cleared)));
    }

    private boolean hasNews() {
        for (GroupMember member : members.values()) {
            if (member.awaitsBatch()) {
                return true;
            }
        }
        return false;
    }

    private long batchAt(RoutePlan plan, long from) {
        long gathered = from + plan.waitMillis();
        return batchedAt == NEVER ? gathered : Math.max(gathered, batchedAt + plan.intervalMillis());
    }

    private long dueAt(Duty step) {
        long due = NEVER;
        for (GroupMember member : members.values()) {
            if (member.isUnanswered() && member.isNewsTo(step)) {
                due = Math.min(due, member.since() + step.afterMillis());
            }
        }
        return due;
    }
}
