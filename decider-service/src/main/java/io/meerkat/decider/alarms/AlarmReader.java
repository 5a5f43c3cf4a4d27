package io.meerkat.decider.alarms;

import io.meerkat.decider.deciding.Decider;
import io.meerkat.engine.alarm.Alarm;
import io.meerkat.engine.alarm.AlarmOrder;
import io.meerkat.engine.alarm.AlarmPlace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Reads the active alarms a few at a time, since no rule runs while the engine is being looked at. */
@Component
class AlarmReader {
    private static final int AT_ONCE = 250;

    private final Decider decider;

    AlarmReader(Decider decider) {
        this.decider = decider;
    }

    /** Returns those of some rules, in no particular order. One that clears meanwhile may be left out. */
    Stream<Alarm> read(Predicate<String> rules) {
        return decider.inspect(engine -> engine.alarmIds(rules)).entrySet().stream()
                .flatMap(ofRule -> batches(ofRule.getValue())
                        .flatMap(ids -> decider.glance(engine -> engine.alarms(ofRule.getKey(), ids)).stream()));
    }

    /** Returns the first so many after a place that pass a test. It reads no further than it must. */
    List<Alarm> next(
            Predicate<String> rules, Predicate<Alarm> test, AlarmOrder order, @Nullable AlarmPlace after, int count) {
        List<Alarm> found = new ArrayList<>();
        List<Alarm> batch = decider.inspect(engine -> engine.alarms(rules, order, after, AT_ONCE));
        while (true) {
            batch.stream().filter(test).limit(count - found.size()).forEach(found::add);
            if (found.size() == count || batch.size() < AT_ONCE) {
                return found;
            }
            AlarmPlace last = AlarmPlace.of(batch.get(AT_ONCE - 1));
            batch = decider.glance(engine -> engine.alarms(rules, order, last, AT_ONCE));
        }
    }

    private static Stream<List<String>> batches(List<String> ids) {
        return IntStream.iterate(0, from -> from < ids.size(), from -> from + AT_ONCE)
                .mapToObj(from -> ids.subList(from, Math.min(ids.size(), from + AT_ONCE)));
    }
}
