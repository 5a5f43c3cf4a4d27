package io.meerkat.engine.alarm;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.context.Crossings;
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

/** Runs a condition rule, whose alarm is active while {@code when} holds. An unknown result changes nothing. */
public final class ConditionHandler extends AlarmHandler {
    /** These stand among the names of what has changed for all of a key's groups, and for all its held values. */
    public static final String GROUPS = " groups";

    public static final String HELD_VALUES = " held values";

    final RuleForm.Condition condition;
    private final long holdMillis;
    private final long carryMillis;
    private final List<Guard> guards;
    private final Term<RuleFrame> when;
    private final @Nullable Term<RuleFrame> clear;

    /** The data fields that the conditions read. An event with any of them is a reading. */
    private final FieldReader[] readingFields;

    /** Whether the conditions use {@code unusual}. An event with a score is then a reading too. */
    private final boolean readsScores;

    /** Whether an event with none of the reading fields can still change the result, as it can under {@code has}. */
    private final boolean reactsToAnyEvent;

    /**
     * The names of the windows and uses of {@code latest} in the conditions, and the event types that the latter read.
     */
    private final Set<String> dependencies = new HashSet<>();

    /** The fields that are taken from the key's last values when a reading lacks them. */
    private final List<FieldPath> carriedFields;

    /** Whether the conditions are evaluated only once all the events of a time have come. */
    private final boolean readsGroups;

    private final @Nullable Crossings crossings;

    private final Peaks peaks;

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
        this.carriedFields = rule.definition()
                .find(Expr.Field.class)
                .map(Expr.Field::path)
                .filter(path -> carryMillis > 0 && !rule.composites().isOnlyAMessageName(path.text()))
                .distinct()
                .toList();
        this.guards = List.of(
                Guard.ofCondition(condition.when(), carryMillis > 0, parts().flatMap(ConditionHandler::pathOf)));
        this.readsScores = parts().anyMatch(Expr.Unusual.class::isInstance);
        this.reactsToAnyEvent = parts().anyMatch(ConditionHandler::changesWithAnyEvent);
        parts().filter(part -> part instanceof Expr.Window || part instanceof Expr.Latest)
                .forEach(part -> {
                    dependencies.add(HistoryPlan.nameOf((Expr.Contextual) part));
                    if (part instanceof Expr.Latest latest) {
                        dependencies.add(latest.eventType());
                    }
                });
        this.peaks = new Peaks(rule, condition.when());
        this.readsGroups = condition.readsGroups();
        this.crossings = Crossings.of(condition.conditions().toList(), rule.lowering());
        if (readsGroups || crossings != null) {
            dependencies.add(readsGroups ? GROUPS : HELD_VALUES);
        }
    }

    /** Returns whether the conditions can change between two events or expiries, as a held value adds up. */
    public boolean movesWithTime() {
        return crossings != null;
    }

    /** Returns when that may next happen after {@code time}, or {@code until} if that is sooner. */
    public long nextCrossing(Key key, long time, long until) {
        KeptEvent reading = crossings != null && tracks(key) ? reading(key, time) : null;
        return reading == null ? until : requireNonNull(crossings).next(frameOn(reading, key, time), until);
    }

    @Override
    public List<Guard> startGuards(String type) {
        return guards;
    }

    public long carryMillis() {
        return carryMillis;
    }

    /** Returns whether the result may depend on which of a key's kept events the rule is evaluated on. */
    public boolean dependsOnItsReading() {
        return !dependencies.isEmpty()
                && (reactsToAnyEvent
                        || readsScores
                        || carryMillis == 0
                        || parts().anyMatch(part ->
                                part instanceof Expr.Threshold || pathOf(part).anyMatch(FieldPath::isBuiltIn)));
    }

    /**
     * Evaluates the key's reading again, if the rule depends on one of the windows or types named in {@code changed}.
     */
    public void onDependencyChange(Key key, long time, List<String> changed) {
        if (!Collections.disjoint(changed, dependencies) && tracks(key)) {
            reevaluate(key, reading(key, time), time);
        }
    }

    /** Evaluates the key's current last values, if they are no older than {@code carry}. Groups and held values do not age. */
    public void evaluateLastValues(Key key) {
        if (key.isInRound()) {
            return;
        }
        long time = key.clock();
        // A window that a change of rule has made shorter still has its old values.
        Optional.ofNullable(key.history()).ifPresent(history -> history.advanceTo(time));
        KeptEvent reading = tracks(key) ? reading(key, time) : null;
        boolean ageless = readsGroups || dependencies.contains(HELD_VALUES);
        if (reading != null && (ageless || (carryMillis > 0 && time - reading.time() <= carryMillis))) {
            rule.context().allowActions(rule.context().actionsAllowed() && reading.actionsAllowed());
            boolean wasNormal =
                    Optional.ofNullable(state(key)).filter(AlarmState::pinsKey).isEmpty();
            reevaluate(key, reading, Math.max(time, reading.time()));
            change(key, state -> state.withoutActions |= wasNormal && !reading.actionsAllowed());
        }
    }

    /** Returns whether a late event would have started a hold. */
    public boolean wouldHold(Key key, Event late) {
        AlarmState state = state(key);
        return (state == null || !state.pinsKey())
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

    /** Skips an event with none of the rule's fields, such as a battery report, unless the rule reacts to any event. */
    @Override
    protected @Nullable AlarmState onEvent(Key key, @Nullable AlarmState state, RuleFrame frame) {
        if (!reactsToAnyEvent
                && !isReading(requireNonNull(frame.event()))
                && key.newest(condition.type(), this::isReading) != null) {
            return state;
        }
        if (state != null) {
            state.withoutActions = false;
        }
        return readsGroups ? state : evaluateKey(key, state, frame, frame.time());
    }

    @Override
    void evaluate(AlarmState state, RuleFrame frame, long time) {
        Truth trigger = when.truth(frame);
        if (!state.isActive()) {
            if (state.holdingSince == Key.NEVER) {
                state.peakOf = null;
                state.peak = Double.NaN;
            }
            state.holdingSince = since(state.holdingSince, trigger, time);
        } else {
            Truth clearCondition = trigger == Truth.TRUE || clear == null ? trigger.not() : clear.truth(frame);
            state.clearingSince = since(state.clearingSince, clearCondition, time);
        }
        if (state.isActive() || state.holdingSince != Key.NEVER) {
            peaks.follow(state, frame);
        }
    }

    /** Ends any hold, because a hold counts from when the schedule opens. */
    @Override
    void evaluateWhileClosed(AlarmState state, RuleFrame frame, long time) {
        state.holdingSince = Key.NEVER;
        state.scheduleClosed = when.truth(frame) == Truth.TRUE;
    }

    @Override
    long holdMillis(Key key) {
        return holdMillis;
    }

    /** Returns the newest event with any of the rule's fields, unless a later one without them has changed a result. */
    @Override
    @Nullable
    KeptEvent reading(Key key, long time) {
        KeptEvent last = key.lastKept();
        KeptEvent reading =
                last == null || isReading(last.event()) ? null : key.newest(condition.type(), this::isReading);
        if (last == null || reading == null) {
            return last;
        }
        boolean resultChanged = reactsToAnyEvent
                && Stream.of(when, clear).filter(Objects::nonNull).anyMatch(term -> {
                    Truth now = term.truth(frameOn(last, key, time));
                    return now != Truth.UNKNOWN && now != term.truth(frameOn(reading, key, time));
                });
        return resultChanged ? last : reading;
    }

    /** Fills in the last values that the rule uses, so that actions and sinks have them too. */
    @Override
    Event withCarriedFields(Event reading, Key key, long time) {
        Map<String, @Nullable Object> data = null;
        for (FieldPath path : carriedFields) {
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

    private void reevaluate(Key key, @Nullable KeptEvent reading, long time) {
        if (reading != null) {
            refresh(key, evaluateKey(key, state(key), frameOn(reading, key, time), time));
        }
    }

    private @Nullable AlarmState evaluateKey(Key key, @Nullable AlarmState known, RuleFrame frame, long time) {
        AlarmState state = known != null || !when.holds(frame) ? known : tryAttach(key);
        if (state != null) {
            update(key, state, frame, time);
        }
        return state;
    }

    private boolean isReading(Event event) {
        if (readsScores && !event.assessments().isEmpty()) {
            return true;
        }
        for (FieldReader field : readingFields) {
            if (field.isReportedIn(event)) {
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
        boolean testsFieldPresence = LastValueTerms.testsPresence(part)
                && part.walk().anyMatch(inner -> pathOf(inner).findAny().isPresent());
        return testsFieldPresence || pathOf(part).anyMatch(path -> path.is("time") || path.is("received"));
    }

    private static long since(long before, Truth truth, long time) {
        return switch (truth) {
            case TRUE -> before == Key.NEVER ? time : before;
            case FALSE -> Key.NEVER;
            case UNKNOWN -> before;
        };
    }
}
