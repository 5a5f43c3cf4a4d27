package io.meerkat.messages.routing;

import static java.util.Objects.requireNonNull;

import io.meerkat.messages.routing.GroupMember.Phase;
import io.meerkat.model.Digest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Follows the alarms that the routes have no room to keep one by one. Those of one group and rule that stand alike are
 * counted by a single member, a <em>tally</em>, which turns treat like any other. News of one alarm moves it to another
 * tally, and the {@link TallyIndex} says where it was.
 *
 * <p>With no room for another tally, an alarm is counted in the one group that its route has for all such. With no room
 * in the index, it is counted in a <em>blind</em> tally. That hears no news of its alarms, so it escalates whatever
 * becomes of them, and clears with the last alarm of its rule. Not thread-safe.
 */
final class Tallies {

    private static final GroupKey WHOLE_ROUTE = new GroupKey(List.of(), List.of());

    /** One alarm of a tally, as if it were a member by itself. */
    record Counted(AlarmGroup group, GroupMember member) {}

    final TallyIndex index = new TallyIndex();

    /** The number of the newest tally. */
    int last;

    private final Routing routing;
    private final int mostIndexed;
    private final Map<Integer, Integer> moves = new HashMap<>();

    Tallies(Routing routing, int mostIndexed) {
        this.routing = routing;
        this.mostIndexed = mostIndexed;
    }

    /** Counts an alarm or a match that is in no tally. */
    void add(String route, GroupKey key, GroupMember member) {
        RoutedAlarm alarm = member.alarm();
        if (!alarm.isMatch() && index.size() >= mostIndexed) {
            GroupMember heard = member.in(Phase.NEW, 0).quieted(null, 0);
            join(routing.open(route, WHOLE_ROUTE), heard, true);
            return;
        }
        AlarmGroup own = routing.find(route, key);
        boolean fits = routing.hasRoomForTally(alarm) || (own != null && alike(own, member, false) != null);
        int tally = join(routing.open(route, fits ? key : WHOLE_ROUTE), member, false);
        if (!alarm.isMatch()) {
            index.put(fingerprint(route, alarm.subject()), alarm.id(), tally);
        }
    }

    /** Takes the subject's alarm out of its tally, if it is in one. {@code newest} is the subject's alarm now. */
    @Nullable
    Counted remove(String route, RoutedAlarm newest) {
        long fingerprint = index.size() == 0 ? 0 : fingerprint(route, newest.subject());
        Counted counted = find(route, fingerprint, newest.id());
        if (counted != null) {
            leave(counted.group(), fingerprint);
            index.reassign(fingerprint, TallyIndex.NONE);
        }
        return counted;
    }

    /** Changes the subject's alarm, if it is in a tally. {@code alarmId} is the alarm that the news names, if any. */
    void change(String route, String subject, @Nullable String alarmId, UnaryOperator<GroupMember> change) {
        long fingerprint = index.size() == 0 ? 0 : fingerprint(route, subject);
        Counted before = find(route, fingerprint, alarmId);
        if (before == null || (alarmId != null && !index.isAlarm(fingerprint, alarmId))) {
            return;
        }
        GroupMember after = change.apply(before.member());
        if (!after.standsLike(before.member())) {
            // It joins before it leaves, so that its group is never empty.
            int tally = after.isOfNoInterest() ? TallyIndex.NONE : join(before.group(), after, false);
            leave(before.group(), fingerprint);
            index.reassign(fingerprint, tally);
        }
    }

    /** The rule has no active alarm left. */
    void clearBlind(String route, String rule, GroupMember.Clear clear) {
        AlarmGroup group = routing.find(route, WHOLE_ROUTE);
        for (String subject : group == null ? List.<String>of() : List.copyOf(group.tallies)) {
            GroupMember tally = requireNonNull(requireNonNull(group).members.get(subject));
            if (tally.alarm().isBlindTally() && tally.alarm().rule().equals(rule) && tally.active()) {
                routing.put(group, subject, tally.cleared(clear));
            }
        }
    }

    /** A member has left its group, and if it is a tally, so have all its alarms. Call {@link #settle} afterwards. */
    void dropped(String subject) {
        if (RoutedAlarm.isTally(subject)) {
            moves.put(RoutedAlarm.numberOfTally(subject), TallyIndex.NONE);
        }
    }

    /** Joins the group's tallies that a turn has made alike, so that their number stays small. Call {@link #settle} afterwards. */
    void merge(AlarmGroup group) {
        for (String subject : List.copyOf(group.tallies)) {
            GroupMember tally = requireNonNull(group.members.get(subject));
            GroupMember first = requireNonNull(alike(group, tally, tally.alarm().isBlindTally()));
            String target = first.alarm().subject();
            if (!target.equals(subject)) {
                routing.put(group, target, first.plus(tally));
                routing.put(group, subject, null);
                moves.put(RoutedAlarm.numberOfTally(subject), RoutedAlarm.numberOfTally(target));
            }
        }
    }

    /** Brings the index up to date with the tallies that were dropped or merged. */
    void settle() {
        if (!moves.isEmpty() && index.size() > 0) {
            index.move(moves);
        }
        moves.clear();
    }

    /** The alarm has the id that is given only if that is its own. Its text is known only if it is the tally's example. */
    private @Nullable Counted find(String route, long fingerprint, @Nullable String alarmId) {
        int number = index.tallyOf(fingerprint);
        if (number == TallyIndex.NONE) {
            return null;
        }
        String subject = RoutedAlarm.subjectOfTally(number, false);
        AlarmGroup group = routing.groupOf(route, subject);
        GroupMember tally = group == null ? null : group.members.get(subject);
        if (group == null || tally == null) {
            return null;
        }
        RoutedAlarm example = tally.alarm();
        RoutedAlarm alarm = index.isAlarm(fingerprint, example.id())
                ? example
                : example.unnamed(alarmId != null && index.isAlarm(fingerprint, alarmId) ? alarmId : example.id());
        return new Counted(group, tally.counting(alarm, 1));
    }

    private int join(AlarmGroup group, GroupMember one, boolean blind) {
        GroupMember known = alike(group, one, blind);
        GroupMember tally = known != null
                ? known.plus(one)
                : one.counting(one.alarm().under(RoutedAlarm.subjectOfTally(++last, blind)), 1);
        routing.put(group, tally.alarm().subject(), tally);
        return RoutedAlarm.numberOfTally(tally.alarm().subject());
    }

    private void leave(AlarmGroup group, long fingerprint) {
        String subject = RoutedAlarm.subjectOfTally(index.tallyOf(fingerprint), false);
        GroupMember tally = requireNonNull(group.members.get(subject));
        RoutedAlarm example = tally.alarm();
        RoutedAlarm rest = index.isAlarm(fingerprint, example.id()) ? example.unnamed(example.id()) : example;
        routing.put(group, subject, tally.standsFor() == 1 ? null : tally.counting(rest, tally.standsFor() - 1));
    }

    private static @Nullable GroupMember alike(AlarmGroup group, GroupMember member, boolean blind) {
        for (String subject : group.tallies) {
            GroupMember tally = requireNonNull(group.members.get(subject));
            if (tally.alarm().isBlindTally() == blind && tally.standsLike(member)) {
                return tally;
            }
        }
        return null;
    }

    private static long fingerprint(String route, String subject) {
        return new Digest().add(route).add(subject).toLong();
    }
}
