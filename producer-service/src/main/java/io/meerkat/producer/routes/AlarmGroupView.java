package io.meerkat.producer.routes;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.messages.routing.AlarmGroup;
import io.meerkat.messages.routing.GroupMember;
import io.meerkat.messages.routing.RoutedAlarm;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The alarms that a route tells of together.
 *
 * @param route the route's name
 * @param key the values of the route's {@code groupBy} fields, joined with {@code /}. Without any, the route's name.
 * @param fields the same values by name
 * @param active how many of its alarms are active
 * @param unanswered how many of those are neither acknowledged nor muted
 * @param waiting how many alarms, matches and clears are being gathered for its next batch
 * @param told the actions that have been given a message, and will be told of the clear
 * @param nextMessageAt when the next message is due, unless an alarm or the shift changes first
 * @param alarmIds the ids of its oldest 100 active alarms
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record AlarmGroupView(
        String route,
        String key,
        Map<String, String> fields,
        long active,
        long unanswered,
        long waiting,
        List<String> told,
        @Nullable Instant nextMessageAt,
        List<String> alarmIds) {
    private static final int MOST_IDS = 100;

    static AlarmGroupView of(AlarmGroup group, OptionalLong nextMessageAt) {
        Collection<GroupMember> members = group.members();
        return new AlarmGroupView(
                group.route(),
                group.name(),
                group.key().fields(),
                group.count(GroupMember::active),
                group.count(member -> member.active() && member.quiet() == null),
                group.count(GroupMember::awaitsBatch),
                members.stream()
                        .flatMap(member -> member.told().keySet().stream())
                        .distinct()
                        .sorted()
                        .toList(),
                nextMessageAt.isPresent() ? Instant.ofEpochMilli(nextMessageAt.getAsLong()) : null,
                members.stream()
                        .filter(GroupMember::active)
                        .map(GroupMember::alarm)
                        .sorted(Comparator.comparingLong(RoutedAlarm::time).thenComparing(RoutedAlarm::id))
                        .limit(MOST_IDS)
                        .map(RoutedAlarm::id)
                        .toList());
    }
}
