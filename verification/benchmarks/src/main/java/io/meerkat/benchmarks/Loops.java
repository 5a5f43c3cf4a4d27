package io.meerkat.benchmarks;

import io.meerkat.model.event.Event;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Each workload's rule as a plain loop over the same events: the yardstick for the engine's speed, and a check on it. */
final class Loops {
    private Loops() {}

    static Tally traffic(List<Event> events) {
        Tally tally = Tally.NONE;
        Map<String, List<Event>> rows = new HashMap<>();
        for (Event event : events) {
            List<Event> row = rows.computeIfAbsent(event.source(), unused -> new ArrayList<>());
            if (value(event) >= 43 || event.data().numberAt(1) >= 130) {
                row.clear();
            } else if (row.size() < 2) {
                row.add(event);
            } else {
                tally = tally.plus(row.get(0), event);
                row.clear();
            }
        }
        return tally;
    }

    static Tally manyRules(List<Event> events, int rules) {
        Tally tally = Tally.NONE;
        @Nullable Event[] opened = new Event[rules];
        for (Event event : events) {
            for (int rule = 0; rule < rules && value(event) > 10_000 + rule; rule++) {
                Event first = opened[rule];
                if (first == null) {
                    opened[rule] = event;
                } else if (value(event) > 20_000 + rule) {
                    tally = tally.plus(first, event);
                    opened[rule] = null;
                }
            }
        }
        return tally;
    }

    static Tally longTrend(List<Event> events, long minAge, long window) {
        Tally tally = Tally.NONE;
        Map<String, Deque<Event>> open = new HashMap<>();
        for (Event event : events) {
            Deque<Event> runs = open.computeIfAbsent(event.source(), unused -> new ArrayDeque<>());
            while (!runs.isEmpty() && event.time() - runs.element().time() >= window) {
                runs.remove();
            }
            Event first = value(event) <= 500 ? oldestFall(runs, event, minAge) : null;
            if (first == null) {
                runs.add(event);
            } else {
                tally = tally.plus(first, event);
                runs.clear();
            }
        }
        return tally;
    }

    static Tally silence(List<Event> events, long limit) {
        Tally tally = Tally.NONE;
        Map<String, Event> last = new HashMap<>();
        for (Event event : events) {
            Event before = last.put(event.source(), event);
            tally = before != null && event.time() - before.time() >= limit ? tally.plus(before, before) : tally;
        }
        long end = events.get(events.size() - 1).time();
        for (Event event : last.values()) {
            tally = end - event.time() >= limit ? tally.plus(event, event) : tally;
        }
        return tally;
    }

    private static @Nullable Event oldestFall(Deque<Event> runs, Event event, long minAge) {
        for (Event first : runs) {
            if (event.time() - first.time() < minAge) {
                break;
            }
            if ((value(event) - value(first)) / 2 <= -200) {
                return first;
            }
        }
        return null;
    }

    private static double value(Event event) {
        return event.data().numberAt(0);
    }
}
