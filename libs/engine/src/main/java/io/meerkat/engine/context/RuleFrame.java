package io.meerkat.engine.context;

import static java.util.Objects.requireNonNull;

import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.Frame;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What expressions see. Frames are reused, so that an evaluation allocates nothing. */
public final class RuleFrame implements Frame {
    private @Nullable Event event;
    private long time;

    /** The key's time, by which the age of last values is told. It is later than the event's when that is judged again. */
    long now;

    @Nullable
    LastValues values;

    /** What each {@code prev} gives at the event. */
    @Nullable
    Object[] previous = KeptEvent.NO_VALUES;

    @Nullable
    Binding bound;

    /** The age of the oldest last value that has stood in for a field since the frame was pointed. */
    long oldestCarriedAge;

    /** Set if last values are taken as they were at an event that has been kept. */
    private @Nullable KeptEvent asOfEvent;

    /** Looks at the key's newest event. */
    public RuleFrame onLast(LastValues key, long at) {
        return on(key.last, key.lastTime, key, key.history == null ? KeptEvent.NO_VALUES : key.history.before, at);
    }

    /** Looks at an event that the key has kept. */
    public RuleFrame on(KeptEvent kept, LastValues key, long at) {
        return on(kept.event(), kept.time(), key, kept.previous(), at);
    }

    /** Looks at an event that is not among the key's past, as a filter does. */
    public RuleFrame onNext(Event next, @Nullable LastValues key) {
        KeyHistory history = key == null ? null : key.history;
        return on(next, next.time(), key, history == null ? KeptEvent.NO_VALUES : history.last, next.time());
    }

    /** Looks at a match, whose bare fields are those of its last event. */
    public RuleFrame onMatch(Binding match, LastValues key, long at) {
        onLast(key, at).after(match);
        event = match.event();
        time = match.time();
        return this;
    }

    /** Sets what the match has bound so far. */
    public RuleFrame after(@Nullable Binding binding) {
        bound = binding;
        return this;
    }

    public @Nullable Binding bound() {
        return bound;
    }

    /** Whether the event, or one that its key has kept, has the field, if only as null. */
    public boolean hasEverHad(FieldPath path) {
        return (event != null && path.isIn(event.data())) || newest(kept -> path.isIn(kept.data())) != null;
    }

    public long oldestCarriedAge() {
        return oldestCarriedAge;
    }

    @Override
    public @Nullable Event event() {
        return event;
    }

    @Override
    public long time() {
        return time;
    }

    /** The newest event of the current one's type that fits, however old. */
    @Nullable
    KeptEvent newest(Predicate<Event> fits) {
        if (values == null || event == null) {
            return null;
        }
        String type = event.type();
        List<KeptEvent> earlier = asOfEvent == null ? null : asOfEvent.earlier();
        return earlier == null
                ? values.newest(type, fits)
                : earlier.stream()
                        .filter(kept -> kept.event().type().equals(type) && fits.test(kept.event()))
                        .findFirst()
                        .orElse(null);
    }

    /** Looks back from another frame at an event that its key has kept, with the last values that stood then. */
    RuleFrame asOf(KeptEvent kept, RuleFrame present) {
        on(kept, requireNonNull(present.values), present.now);
        asOfEvent = kept;
        return this;
    }

    /** Whether a last value is young enough to stand in. */
    boolean mayCarry(KeptEvent kept, long carryMillis) {
        long age = (asOfEvent == null ? now : time) - kept.time();
        oldestCarriedAge = Math.max(oldestCarriedAge, age);
        return age <= carryMillis;
    }

    private RuleFrame on(
            @Nullable Event current, long at, @Nullable LastValues key, @Nullable Object[] before, long keyTime) {
        event = current;
        time = at;
        values = key;
        previous = before;
        now = keyTime;
        bound = null;
        oldestCarriedAge = 0;
        return this;
    }
}
