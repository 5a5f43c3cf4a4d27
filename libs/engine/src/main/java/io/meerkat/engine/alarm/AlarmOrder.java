package io.meerkat.engine.alarm;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** The orders in which active alarms are listed. */
public enum AlarmOrder implements Comparator<AlarmPlace> {
    /** The oldest first. */
    AGE,
    /** The most severe first, and among those the newest. */
    SEVERITY;

    /** One rule's next alarm, and those that follow it. */
    private record Head(AlarmHandler handler, AlarmPlace place, Iterator<AlarmPlace> rest) {}

    @Override
    public int compare(AlarmPlace one, AlarmPlace other) {
        if (this == SEVERITY && one.severityRank() != other.severityRank()) {
            return Integer.compare(one.severityRank(), other.severityRank());
        }
        return this == AGE ? byAge(one, other) : byAge(other, one);
    }

    /** Returns up to so many alarms that follow a place, at a cost that does not grow with the number of others. */
    public List<Alarm> next(List<AlarmHandler> handlers, @Nullable AlarmPlace after, int count) {
        PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparing(Head::place, this));
        handlers.forEach(handler -> offer(heads, handler, following(handler.placesByAge(), after)));
        List<Alarm> alarms = new ArrayList<>();
        while (alarms.size() < count && !heads.isEmpty()) {
            Head first = heads.remove();
            alarms.add(first.handler().findAlarm(first.place().id()).orElseThrow());
            offer(heads, first.handler(), first.rest());
        }
        return alarms;
    }

    private Iterator<AlarmPlace> following(NavigableSet<AlarmPlace> byAge, @Nullable AlarmPlace after) {
        NavigableSet<AlarmPlace> places = this == AGE ? byAge : byAge.descendingSet();
        if (after == null || places.isEmpty() || compare(places.first(), after) > 0) {
            return places.iterator();
        }
        // A rule's alarms have one severity, so if they lie on both sides of the place, age alone divides them.
        return compare(places.last(), after) <= 0
                ? List.<AlarmPlace>of().iterator()
                : places.tailSet(after, false).iterator();
    }

    private static void offer(PriorityQueue<Head> heads, AlarmHandler handler, Iterator<AlarmPlace> places) {
        if (places.hasNext()) {
            heads.add(new Head(handler, places.next(), places));
        }
    }

    private static int byAge(AlarmPlace one, AlarmPlace other) {
        int byTime = Long.compare(one.raisedAt(), other.raisedAt());
        return byTime != 0 ? byTime : one.id().compareTo(other.id());
    }
}
