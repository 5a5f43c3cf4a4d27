package io.meerkat.messages.routing;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.messages.routing.GroupMember.Phase;
import io.meerkat.model.event.Reading;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The open groups of all routes. Equal news and turns in equal order give equal messages, with equal ids, since it has no
 * clock, definitions or I/O of its own. It notes each change, for whoever stores it. Not thread-safe.
 */
public final class Routing {
    /**
     * Room for about 40,000 alarms, and tallies get an eighth more. It is no setting, because replicas that differed in
     * it would give other messages.
     */
    private static final long MOST_BYTES = 32L << 20;

    /** The index of this many alarms in tallies takes 16 MiB. */
    private static final int MOST_INDEXED = 800_000;

    /** An entry of the index is stored in about a sixteenth of a member's bytes. */
    private static final int INDEXED_FOR_A_MEMBER = 16;

    /** Clocks that differ by less than this count as one, as they do everywhere on a site. */
    private static final long SKEW_MILLIS = 5_000;

    /** Part of the state, or what has changed in it. It is stored as JSON, so its names must not change. */
    public record Saved(
            Turn turn,
            long epoch,
            long offset,
            List<SavedGroup> groups,
            List<SavedMember> members,
            int lastTally,
            List<TallyIndex.Changes> tallied) {}

    /** A group's times. With neither set and no members, the group is gone. */
    public record SavedGroup(String route, GroupKey key, long gatheringSince, long batchedAt) {}

    /** A member and its group, or with nulls one that has left. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record SavedMember(
            String route,
            String subject,
            @Nullable GroupKey group,
            @Nullable GroupMember member) {}

    private record InRoute<T>(String route, T what) {}

    private final long mostBytes;
    private final Tallies tallies;
    private final Map<String, Map<GroupKey, AlarmGroup>> routes = new TreeMap<>();
    private final Map<InRoute<String>, AlarmGroup> groupOf = new HashMap<>();
    private final Set<InRoute<String>> unsavedMembers = new LinkedHashSet<>();
    private final Set<InRoute<GroupKey>> unsavedGroups = new LinkedHashSet<>();
    private Turn turn = Turn.NONE;
    private long epoch;
    private long offset;
    private long bytes;
    private long changes;
    private long savedChanges;

    public Routing() {
        this(MOST_BYTES, MOST_INDEXED);
    }

    Routing(long mostBytes, int mostIndexed) {
        this.tallies = new Tallies(this, mostIndexed);
        this.mostBytes = mostBytes;
    }

    /**
     * Takes news from the engine.
     *
     * @param at when it happened, on the receiver's clock
     */
    public void apply(RouteNews news, long at) {
        if (news instanceof RouteNews.Covered covered) {
            cover(covered);
        } else if (news instanceof RouteNews.Uncovered uncovered) {
            change(uncovered.route(), uncovered.subject(), null, member -> member.in(Phase.UNCOVERED, member.since()));
        } else if (news instanceof RouteNews.Quieted quieted) {
            changeActive(quieted.subject(), quieted.alarmId(), member -> member.quieted(quieted.quiet(), at));
        } else if (news instanceof RouteNews.Cleared cleared) {
            var clear = new GroupMember.Clear(cleared.message(), cleared.time(), at);
            changeActive(cleared.subject(), cleared.alarmId(), member -> member.cleared(clear));
            String rule = cleared.lastOf();
            if (rule != null) {
                List.copyOf(routes.keySet()).forEach(route -> tallies.clearBlind(route, rule, clear));
            }
        } else if (news instanceof RouteNews.RouteDeleted deleted) {
            List.copyOf(groups(deleted.route())).forEach(this::forget);
            tallies.settle();
        }
    }

    /** Notes the log record that gave the latest news, which counts as the cause of the next messages. */
    public void reached(long logEpoch, long logOffset) {
        epoch = logEpoch;
        offset = logOffset;
    }

    public long epoch() {
        return epoch;
    }

    public long offset() {
        return offset;
    }

    /** Returns the messages that are due at a turn. One that has been taken already gives none. */
    public List<RouteMessage> take(Turn next) {
        if (next.number() <= turn.number()) {
            return List.of();
        }
        followClock(next);
        turn = new Turn(next.number(), next.replica(), next.at(), next.stepped(), List.of());
        changes++;
        List<RouteMessage> messages = new ArrayList<>();
        for (RoutePlan plan : next.plans()) {
            List<AlarmGroup> due = groups(plan.route()).stream()
                    .filter(group -> group.nextTurnAt(plan, next.at()) <= next.at())
                    .sorted(Comparator.comparing(group -> group.key.display()))
                    .toList();
            for (AlarmGroup group : due) {
                messages.addAll(group.take(plan, next.at(), (subject, member) -> putOrDrop(group, subject, member)));
                tallies.merge(group);
                noteChange(group);
                if (group.members.isEmpty() && group.forgottenAt(plan) <= next.at()) {
                    forget(group);
                }
            }
        }
        tallies.settle();
        return messages;
    }

    /** When a turn with these plans would next change something, or {@link AlarmGroup#NEVER}. */
    public long nextTurnAt(List<RoutePlan> plans, long now) {
        long next = AlarmGroup.NEVER;
        for (RoutePlan plan : plans) {
            for (AlarmGroup group : groups(plan.route())) {
                next = Math.min(next, group.nextTurnAt(plan, now));
            }
        }
        return next;
    }

    /** The last turn that was taken, without its plans. */
    public Turn lastTurn() {
        return turn;
    }

    /** The routes that have a group. */
    public Set<String> routes() {
        return routes.keySet();
    }

    public Collection<AlarmGroup> groups(String route) {
        return routes.getOrDefault(route, Map.of()).values();
    }

    /** Goes up with every change. */
    public long changes() {
        return changes;
    }

    public boolean hasUnsaved() {
        return changes != savedChanges;
    }

    /** What has changed since the last time. */
    public Saved takeUnsaved() {
        var saved = new Saved(
                turn,
                epoch,
                offset,
                unsavedGroups.stream().map(this::savedGroup).toList(),
                unsavedMembers.stream().map(this::savedMember).toList(),
                tallies.last,
                tallies.index.takeUnsaved());
        markSaved();
        return saved;
    }

    /** Hands over the whole state, in parts of at most so many groups or members. They share nothing that can change. */
    public void writeAll(int atMost, Consumer<Saved> target) {
        List<SavedMember> members =
                groupOf.keySet().stream().map(this::savedMember).toList();
        List<SavedGroup> groups = routes.values().stream()
                .flatMap(ofRoute -> ofRoute.values().stream())
                .map(group -> savedGroup(new InRoute<>(group.route, group.key)))
                .toList();
        int parts = Math.max(turn.number() > 0 ? 1 : 0, Math.max(members.size(), groups.size()));
        for (int from = 0; from < parts; from += atMost) {
            target.accept(new Saved(
                    turn,
                    epoch,
                    offset,
                    slice(groups, from, atMost),
                    slice(members, from, atMost),
                    tallies.last,
                    List.of()));
        }
        for (TallyIndex.Changes part : tallies.index.all(atMost * INDEXED_FOR_A_MEMBER)) {
            target.accept(new Saved(turn, epoch, offset, List.of(), List.of(), tallies.last, List.of(part)));
        }
    }

    /** Puts back what {@link #takeUnsaved} or {@link #writeAll} gave. */
    public void restore(Saved saved) {
        turn = saved.turn();
        reached(saved.epoch(), saved.offset());
        tallies.last = saved.lastTally();
        saved.tallied().forEach(tallies.index::restore);
        for (SavedMember one : saved.members()) {
            AlarmGroup before = groupOf(one.route(), one.subject());
            if (before != null) {
                put(before, one.subject(), null);
            }
            if (one.group() != null) {
                put(open(one.route(), one.group()), one.subject(), one.member());
            }
        }
        for (SavedGroup one : saved.groups()) {
            AlarmGroup group = open(one.route(), one.key());
            group.gatheringSince = one.gatheringSince();
            group.batchedAt = one.batchedAt();
            dropIfBlank(group);
        }
        changes++;
        markSaved();
    }

    private void cover(RouteNews.Covered news) {
        String subject = news.alarm().subject();
        AlarmGroup before = groupOf(news.route(), subject);
        GroupMember known = before == null ? null : before.members.get(subject);
        if (before != null && known != null) {
            put(before, subject, null);
            put(open(news.route(), news.group()), subject, known.renewed(news, !before.key.equals(news.group())));
            return;
        }
        Tallies.Counted counted = tallies.remove(news.route(), news.alarm());
        GroupMember member = counted == null
                ? GroupMember.of(news)
                : counted.member().renewed(news, !counted.group().key.equals(news.group()));
        if (bytes + news.alarm().bytes() <= mostBytes) {
            put(open(news.route(), news.group()), subject, member);
        } else {
            tallies.add(news.route(), news.group(), member);
        }
    }

    boolean hasRoomForTally(RoutedAlarm example) {
        return bytes + example.bytes() <= mostBytes + mostBytes / 8;
    }

    /** News of another alarm than the member's is a repeat, from a decider that is behind. */
    private void changeActive(String subject, String alarmId, UnaryOperator<GroupMember> change) {
        for (String route : List.copyOf(routes.keySet())) {
            change(
                    route,
                    subject,
                    alarmId,
                    member -> member.active() && member.alarm().id().equals(alarmId) ? change.apply(member) : member);
        }
    }

    private void change(String route, String subject, @Nullable String alarmId, UnaryOperator<GroupMember> change) {
        AlarmGroup group = groupOf(route, subject);
        GroupMember before = group == null ? null : group.members.get(subject);
        if (group != null && before != null) {
            GroupMember after = change.apply(before);
            if (!after.equals(before)) {
                put(group, subject, after.isOfNoInterest() ? null : after);
            }
        } else {
            tallies.change(route, subject, alarmId, change);
        }
    }

    /**
     * Keeps the lengths of waits when the clock has been set. A step that no replica saw is known only if it leaves
     * times that are impossible, and those waits begin again.
     */
    private void followClock(Turn next) {
        long step = next.replica().equals(turn.replica()) ? next.stepped() - turn.stepped() : 0;
        long last = turn.at() + step;
        boolean impossible = last > next.at() + SKEW_MILLIS
                || (last < Reading.EARLIEST_TRUSTED && next.at() >= Reading.EARLIEST_TRUSTED);
        long shift = impossible ? next.at() - turn.at() : step;
        if (shift != 0 && turn.number() > 0) {
            for (String route : routes.keySet()) {
                for (AlarmGroup group : groups(route)) {
                    group.retime(time -> time + shift, (subject, member) -> put(group, subject, member));
                    noteChange(group);
                }
            }
        }
    }

    @Nullable
    AlarmGroup find(String route, GroupKey key) {
        return routes.getOrDefault(route, Map.of()).get(key);
    }

    @Nullable
    AlarmGroup groupOf(String route, String subject) {
        return groupOf.get(new InRoute<>(route, subject));
    }

    AlarmGroup open(String route, GroupKey key) {
        return routes.computeIfAbsent(route, unused -> new HashMap<>())
                .computeIfAbsent(key, unused -> new AlarmGroup(route, key));
    }

    private void putOrDrop(AlarmGroup group, String subject, @Nullable GroupMember member) {
        put(group, subject, member);
        if (member == null) {
            tallies.dropped(subject);
        }
    }

    void put(AlarmGroup group, String subject, @Nullable GroupMember member) {
        var place = new InRoute<>(group.route, subject);
        GroupMember before;
        if (member == null) {
            before = group.members.remove(subject);
            groupOf.remove(place);
            group.tallies.remove(subject);
            dropIfBlank(group);
        } else {
            before = group.members.put(subject, member);
            groupOf.put(place, group);
            if (RoutedAlarm.isTally(subject)) {
                group.tallies.add(subject);
            }
        }
        bytes += (member == null ? 0 : member.alarm().bytes())
                - (before == null ? 0 : before.alarm().bytes());
        unsavedMembers.add(place);
        changes++;
    }

    private void forget(AlarmGroup group) {
        group.gatheringSince = AlarmGroup.NEVER;
        group.batchedAt = AlarmGroup.NEVER;
        List.copyOf(group.members.keySet()).forEach(subject -> putOrDrop(group, subject, null));
        dropIfBlank(group);
        noteChange(group);
    }

    private void dropIfBlank(AlarmGroup group) {
        if (group.members.isEmpty()
                && group.gatheringSince == AlarmGroup.NEVER
                && group.batchedAt == AlarmGroup.NEVER) {
            routes.computeIfPresent(group.route, (route, groups) -> {
                groups.remove(group.key);
                return groups.isEmpty() ? null : groups;
            });
        }
    }

    private void noteChange(AlarmGroup group) {
        unsavedGroups.add(new InRoute<>(group.route, group.key));
        changes++;
    }

    /** Forgets which parts have changed, for a user that stores none. */
    public void markSaved() {
        unsavedGroups.clear();
        tallies.index.takeUnsaved();
        unsavedMembers.clear();
        savedChanges = changes;
    }

    private SavedGroup savedGroup(InRoute<GroupKey> place) {
        AlarmGroup group = find(place.route(), place.what());
        return group == null
                ? new SavedGroup(place.route(), place.what(), AlarmGroup.NEVER, AlarmGroup.NEVER)
                : new SavedGroup(place.route(), place.what(), group.gatheringSince, group.batchedAt);
    }

    private SavedMember savedMember(InRoute<String> place) {
        AlarmGroup group = groupOf.get(place);
        return group == null
                ? new SavedMember(place.route(), place.what(), null, null)
                : new SavedMember(place.route(), place.what(), group.key, group.members.get(place.what()));
    }

    private static <T> List<T> slice(List<T> all, int from, int atMost) {
        return all.subList(Math.min(from, all.size()), Math.min(from + atMost, all.size()));
    }
}
