package io.meerkat.engine.alarm;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.context.HistoryPlan;
import io.meerkat.engine.context.KeptEvent;
import io.meerkat.engine.context.LastValueTerms;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.guard.Guard;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.event.Fields;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.FieldReader;
import io.meerkat.model.expression.Term;
import io.meerkat.model.expression.Truth;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a condition rule: an alarm while {@code when} holds. An unknown result changes nothing. */
public final class ConditionHandler extends AlarmHandler {
    final RuleForm.Condition condition;
    private final long holdMillis;
    private final long carryMillis;
    private final List<Guard> guards;
    private final Term<RuleFrame> when;
    private final @Nullable Term<RuleFrame> clear;

    /** The data fields that the conditions read. An event with any of them is a reading. */
    private final FieldReader[] readingFields;

    /** Whether an event with none of them can still change a result, as under {@code has}. */
    private final boolean minds;

    /** The windows and uses of {@code latest} that can change a result, and the types that those name. */
    private final Set<String> context = new HashSet<>();

    public ConditionHandler(Rule rule, RuleForm.Condition condition) {
        super(rule, condition.clearFor());
        this.condition = condition;
        this.holdMillis = condition.holdFor().toMillis();
        this.carryMillis = condition.carry().toMillis();
        this.when = rule.lowering().lower(condition.when());
        this.clear = condition.clear() == null ? null : rule.lowering().lower(condition.clear());
        this.readingFields = parts().flatMap(ConditionHandler::pathOf)
                .filter(path -> !path.isBuiltIn())
                .distinct()
                .map(FieldReader::new)
                .toArray(FieldReader[]::new);
        this.guards = List.of(
                Guard.ofCondition(condition.when(), carryMillis > 0, parts().flatMap(ConditionHandler::pathOf)));
        this.minds = parts().anyMatch(ConditionHandler::changesWithAnyEvent);
        parts().filter(part -> part instanceof Expr.Window || part instanceof Expr.Latest)
                .forEach(part -> {
                    context.add(HistoryPlan.nameOf((Expr.Contextual) part));
                    if (part instanceof Expr.Latest latest) {
                        context.add(latest.eventType());
                    }
                });
    }

    @Override
    public List<Guard> startGuards(String type) {
        return guards;
    }

    public long carryMillis() {
        return carryMillis;
    }

    /** Whether its result may depend on which of a key's kept events it is judged on. */
    public boolean dependsOnItsReading() {
        return !context.isEmpty()
                && (minds
                        || carryMillis == 0
                        || parts().anyMatch(part ->
                                part instanceof Expr.Threshold || pathOf(part).anyMatch(FieldPath::isBuiltIn)));
    }

    /** Judges the key's reading again, if any of the named windows or types is one of its own. */
    public void onContext(Key key, long time, List<String> changed) {
        if (!Collections.disjoint(changed, context) && knows(key)) {
            judgeAgain(key, reading(key, time), time);
        }
    }

    /** Judges the key's last values as they stand, if they are within {@code carry}. */
    public void judgeLastValues(Key key) {
        long time = key.clock();
        // A window that the change has made shorter still has its old values.
        Optional.ofNullable(key.history()).ifPresent(history -> history.advanceTo(time));
        KeptEvent reading = knows(key) ? reading(key, time) : null;
        if (reading != null && carryMillis > 0 && time - reading.time() <= carryMillis) {
            rule.moment().allowActions(rule.moment().actionsAllowed() && reading.actionsAllowed());
            boolean wasQuiet =
                    Optional.ofNullable(state(key)).filter(AlarmState::pinsKey).isEmpty();
            judgeAgain(key, reading, Math.max(time, reading.time()));
            change(key, watch -> watch.imported |= wasQuiet && !reading.actionsAllowed());
        }
    }

    /** Whether an event that came too late would have started a hold. */
    public boolean wouldHold(Key key, Event late) {
        AlarmState watch = state(key);
        return (watch == null || !watch.pinsKey())
                && isReading(late)
                && rule.isActiveAt(late.time())
                && when.holds(rule.frame().onNext(late, key));
    }

    @Override
    public @Nullable Expr unknownCondition(Key key) {
        long time = key.lastTime();
        RuleFrame frame = carryMillis > 0 ? rule.frame().onLast(key, time) : frameOn(reading(key, time), key, time);
        return when.truth(frame) == Truth.UNKNOWN ? condition.when() : null;
    }

    /** A battery report says nothing about the temperature, so it is not judged unless the rule minds it. */
    @Override
    protected @Nullable AlarmState onEvent(Key key, @Nullable AlarmState watch, RuleFrame frame) {
        if (!minds
                && !isReading(requireNonNull(frame.event()))
                && key.newest(condition.type(), this::isReading) != null) {
            return watch;
        }
        if (watch != null) {
            watch.imported = false;
        }
        return judge(key, watch, frame, frame.time());
    }

    @Override
    void judge(AlarmState watch, RuleFrame frame, long time) {
        Truth cause = when.truth(frame);
        if (!watch.isActive()) {
            watch.holdingSince = since(watch.holdingSince, cause, time);
        } else {
            Truth remedy = cause == Truth.TRUE || clear == null ? cause.not() : clear.truth(frame);
            watch.clearingSince = since(watch.clearingSince, remedy, time);
        }
    }

    /** A hold counts from the opening. */
    @Override
    void judgeClosed(AlarmState watch, RuleFrame frame, long time) {
        watch.holdingSince = Key.NEVER;
        watch.closed = when.truth(frame) == Truth.TRUE;
    }

    @Override
    long holdMillis(Key key) {
        return holdMillis;
    }

    /** The newest event with any of its fields, unless a later one without them has changed a result. */
    @Override
    @Nullable
    KeptEvent reading(Key key, long time) {
        KeptEvent last = key.lastSample();
        KeptEvent reading =
                last == null || isReading(last.event()) ? null : key.newest(condition.type(), this::isReading);
        if (last == null || reading == null) {
            return last;
        }
        boolean news = minds
                && Stream.of(when, clear).filter(Objects::nonNull).anyMatch(term -> {
                    Truth now = term.truth(frameOn(last, key, time));
                    return now != Truth.UNKNOWN && now != term.truth(frameOn(reading, key, time));
                });
        return news ? last : reading;
    }

    /** With the last values that the rule uses filled in, so that actions and sinks have them too. */
    @Override
    Event shown(Event reading, Key key, long time) {
        Map<String, @Nullable Object> data = null;
        for (FieldPath path : carryMillis == 0 ? List.<FieldPath>of() : rule.carriedFields()) {
            KeptEvent last =
                    path.isIn(reading.data()) ? null : key.newest(condition.type(), event -> path.isIn(event.data()));
            if (last != null && time - last.time() <= carryMillis) {
                data = data == null ? reading.data().toMap() : data;
                String name = path.parts().size() == 1 ? path.head() : path.text();
                data.put(name, path.read(last.event()));
            }
        }
        return data == null ? reading : reading.withData(Fields.of(data));
    }

    private void judgeAgain(Key key, @Nullable KeptEvent reading, long time) {
        if (reading != null) {
            review(key, judge(key, state(key), frameOn(reading, key, time), time));
        }
    }

    private @Nullable AlarmState judge(Key key, @Nullable AlarmState known, RuleFrame frame, long time) {
        AlarmState watch = known != null || !when.holds(frame) ? known : begin(key);
        if (watch != null) {
            evaluate(key, watch, frame, time);
        }
        return watch;
    }

    private boolean isReading(Event event) {
        for (FieldReader field : readingFields) {
            if (field.isIn(event)) {
                return true;
            }
        }
        return readingFields.length == 0;
    }

    private Stream<Expr> parts() {
        return condition.conditions().flatMap(Expr::walk);
    }

    private static Stream<FieldPath> pathOf(Expr part) {
        return Stream.ofNullable(
                part instanceof Expr.Field field
                        ? field.path()
                        : part instanceof Expr.Previous previous ? previous.path() : null);
    }

    private static boolean changesWithAnyEvent(Expr part) {
        boolean asksOfTheEvent = LastValueTerms.asksForAbsence(part)
                && part.walk().anyMatch(inner -> pathOf(inner).findAny().isPresent());
        return asksOfTheEvent || pathOf(part).anyMatch(path -> path.is("time") || path.is("received"));
    }

    private static long since(long before, Truth truth, long time) {
        return switch (truth) {
            case TRUE -> before == Key.NEVER ? time : before;
            case FALSE -> Key.NEVER;
            case UNKNOWN -> before;
        };
    }
}
