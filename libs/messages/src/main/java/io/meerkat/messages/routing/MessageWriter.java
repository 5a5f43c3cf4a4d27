package io.meerkat.messages.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.meerkat.model.Digest;
import io.meerkat.model.Durations;
import io.meerkat.model.Times;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.CompositeEvent.State;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.Fields;
import io.meerkat.model.event.Severities;
import io.meerkat.model.value.Node;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Words the messages of one group. However many alarms a message is about, it stays small enough for a chat service. */
record MessageWriter(RoutePlan plan, AlarmGroup group, long at) {
    private static final int MOST_LINES = 25;

    /** The usual limit of a push or chat message is 4,096, and the title and the user's own words need some of that. */
    private static final int MOST_LIST_BYTES = 3_000;

    private static final int MOST_DETAILED = 100;
    private static final int MOST_RULES_NAMED = 10;

    private static final Comparator<GroupMember> MOST_URGENT_FIRST = Comparator.comparing(
                    (GroupMember member) -> member.alarm().severity(), MessageWriter::gravestFirst)
            .thenComparingLong(member -> member.alarm().time())
            .thenComparing(member -> member.alarm().key())
            .thenComparing(member -> member.alarm().id())
            .thenComparing(member -> member.alarm().subject());

    RouteMessage ofAlarms(RoutePlan.Duty step, List<GroupMember> members) {
        boolean matches = members.stream().allMatch(member -> member.alarm().isMatch());
        return write(step.action(), matches ? State.MATCHED : State.RAISED, step.afterMillis(), members);
    }

    RouteMessage ofClears(String action, List<GroupMember> members) {
        return write(action, State.CLEARED, 0, members);
    }

    private RouteMessage write(String action, State state, long after, List<GroupMember> unsorted) {
        List<GroupMember> members = unsorted.stream().sorted(MOST_URGENT_FIRST).toList();
        Digest digest = new Digest()
                .add(plan.route())
                .add(plan.incarnation())
                .add(action)
                .add(state.name())
                .add(after);
        // Two tallies can have the same example.
        members.forEach(
                member -> digest.add(member.alarm().id()).add(member.alarm().subject()));
        String id = digest.toId();
        RoutedAlarm first = members.get(0).alarm();
        long count = members.stream().mapToLong(GroupMember::standsFor).sum();
        long active = group.count(GroupMember::active);
        String title = title(state, after, count, active);
        String list = list(members, state, count);
        Map<String, @Nullable Object> data = new LinkedHashMap<>();
        data.put("route", plan.route());
        data.put("title", title);
        data.put("count", (double) count);
        data.put("active", (double) active);
        data.put("after", Durations.format(after));
        data.put("list", list);
        data.put(
                "alarms",
                members.stream()
                        .limit(MOST_DETAILED)
                        .map(member -> detail(member, state))
                        .toList());
        String key = group.name();
        String source =
                members.stream().allMatch(member -> member.alarm().source().equals(first.source()))
                        ? first.source()
                        : key;
        var fields = new Event(id, 0, id, CompositeEvent.TYPE_PREFIX + first.rule(), source, at, at, fields(members));
        boolean alone = count == 1 && state != State.CLEARED && after == 0;
        return new RouteMessage(
                plan.route(),
                action,
                new CompositeEvent(
                        id,
                        rules(members),
                        plan.version(),
                        key,
                        group.key.fields(),
                        source,
                        state,
                        at,
                        at,
                        first.severity(),
                        alone ? list : title + (count == 1 ? ": " : ":\n") + list,
                        Fields.of(data),
                        Map.of(),
                        Map.of(CompositeEvent.ROUTE_STEP, List.of(fields)),
                        first.isMatch() ? null : first.id(),
                        null,
                        Map.of(),
                        Map.of()),
                members.stream().map(member -> member.alarm().id()).toList());
    }

    /** The alarms of a flood nearly all have one severity, and ranking it was most of the cost of sorting them. */
    private static int gravestFirst(String one, String other) {
        return one.equals(other) ? 0 : Integer.compare(Severities.rank(one), Severities.rank(other));
    }

    private String title(State state, long after, long count, long active) {
        String noun = state == State.MATCHED ? (count == 1 ? "match" : "matches") : count == 1 ? "alarm" : "alarms";
        boolean named = group.key.values().stream().anyMatch(value -> !value.equals(GroupKey.UNKNOWN));
        String subject = count + " " + noun + (named ? " for " + oneLine(group.key.display()) : "");
        if (state == State.CLEARED) {
            return subject + " cleared" + (active == 0 ? "" : ", " + active + " still active");
        }
        return after == 0 ? subject : subject + " unanswered after " + Durations.format(after);
    }

    private static String list(List<GroupMember> members, State state, long count) {
        var lines = new StringJoiner("\n");
        long listed = 0;
        int bytes = 0;
        for (GroupMember member : members.subList(0, Math.min(MOST_LINES, members.size()))) {
            String line = line(member, state);
            bytes += line.getBytes(UTF_8).length + 1;
            if (bytes > MOST_LIST_BYTES && listed > 0) {
                break;
            }
            lines.add(line);
            listed += member.standsFor();
        }
        return listed < count ? lines + "\nand " + (count - listed) + " more" : lines.toString();
    }

    private static String line(GroupMember member, State state) {
        String text = text(member, state);
        String key = member.alarm().key();
        return oneLine(text.contains(key) ? text : key + ": " + text)
                + (member.clear() != null && state != State.CLEARED ? " (has since cleared)" : "")
                + (member.standsFor() > 1 ? " (and " + (member.standsFor() - 1) + " more of this rule)" : "");
    }

    /** A line break in what a device sent must not look like another alarm. */
    private static String oneLine(String text) {
        return text.replaceAll("\\R", " ");
    }

    private static String text(GroupMember member, State state) {
        GroupMember.Clear clear = member.clear();
        return state == State.CLEARED && clear != null
                ? clear.message()
                : member.alarm().message();
    }

    private static Map<String, Object> detail(GroupMember member, State state) {
        RoutedAlarm alarm = member.alarm();
        GroupMember.Clear clear = member.clear();
        Map<String, Object> detail = new LinkedHashMap<>();
        detail.put("id", alarm.id());
        detail.put("rule", alarm.rule());
        detail.put("key", alarm.key());
        detail.put(
                "state", Node.spelling(alarm.isMatch() ? State.MATCHED : clear == null ? State.RAISED : State.CLEARED));
        detail.put("severity", alarm.severity());
        detail.put("time", Times.format(state == State.CLEARED && clear != null ? clear.time() : alarm.time()));
        detail.put("message", text(member, state));
        return detail;
    }

    /** Each field has the value of the first alarm that has it, so an alarm with no table row hides no {@code contact}. */
    private static Fields fields(List<GroupMember> members) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        members.stream()
                .map(member -> member.alarm().fields())
                .collect(Collectors.toMap(Fields::names, Function.identity(), (one, later) -> one, LinkedHashMap::new))
                .values()
                .stream()
                .limit(MOST_DETAILED)
                .forEach(ofOne -> ofOne.toMap().forEach(fields::putIfAbsent));
        return Fields.of(fields);
    }

    private static String rules(List<GroupMember> members) {
        return members.stream()
                .map(member -> member.alarm().rule())
                .distinct()
                .limit(MOST_RULES_NAMED)
                .collect(Collectors.joining(","));
    }
}
