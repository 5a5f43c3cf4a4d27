package io.meerkat.engine.alarm;

import io.meerkat.engine.rule.Explanation;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleFrame;
import io.meerkat.model.definition.Form;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.Builtin;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Term;
import io.meerkat.model.expression.Truth;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a condition rule: an alarm while {@code when} holds. An unknown result changes nothing. */
public final class ConditionHandler extends AlarmHandler {
    private final Form.Condition condition;
    private final Term<RuleFrame> when;
    private final @Nullable Term<RuleFrame> clear;

    /** The fields of which a reading has at least one. Empty if every event is a reading. */
    private final List<FieldPath> readingFields;

    public ConditionHandler(Rule rule, Form.Condition condition) {
        super(rule, condition.holdFor(), condition.clearFor());
        this.condition = condition;
        this.when = rule.lowering().lower(condition.when());
        this.clear = condition.clear() == null ? null : rule.lowering().lower(condition.clear());
        this.readingFields = readingFields(condition);
    }

    @Override
    public void onEvent(Key key, Event event, long time) {
        Watch watch = ensureState(key);
        if (watch.reading != null && !isReading(event)) {
            // A battery report says nothing about the temperature, so the reading before it still stands.
            readingFields.forEach(
                    field -> rule.counts().unknown(field, rule.moment().ordinal()));
            return;
        }
        watch.reading = event;
        watch.readingTime = time;
        arrive(watch, event, time);
        evaluate(key, watch, time);
    }

    @Override
    public void onContext(Key key, Event event, long time) {
        super.onContext(key, event, time);
        Watch watch = ensureState(key);
        revisit(key, watch);
        evaluate(key, watch, time);
    }

    @Override
    void judge(Watch watch, long time) {
        Truth cause = watch.reading == null ? Truth.UNKNOWN : when.truth(rule.frame());
        if (!watch.isActive()) {
            watch.holdingSince = since(watch.holdingSince, cause, time);
        } else {
            Truth remedy = cause == Truth.TRUE || clear == null ? cause.not() : clear.truth(rule.frame());
            watch.clearingSince = since(watch.clearingSince, remedy, time);
        }
    }

    @Override
    long nextJudgement(Watch watch) {
        return watch.nextExpiry();
    }

    @Override
    void explainCause(Key key, Watch watch, Explanation explanation) {
        if (watch.reading == null) {
            explanation.say("no event of type " + condition.type() + " has arrived for this key");
            return;
        }
        String cause = explanation.describe("when", condition.when());
        Truth truth = explanation.truth(condition.when());
        if (watch.holdingSince == Key.NEVER) {
            explanation.say(cause);
        } else {
            String joint = truth == Truth.TRUE ? " since " : ", which does not end the hold that began at ";
            explanation.say(cause + joint + explanation.time(watch.holdingSince));
        }
        Expr remedy = condition.clear();
        if (remedy != null) {
            String words = explanation.describe("clear", remedy);
            if (watch.isActive() && truth != Truth.TRUE) {
                explanation.say("for clear, " + words);
            }
        }
    }

    private static long since(long before, Truth truth, long time) {
        return switch (truth) {
            case TRUE -> before == Key.NEVER ? time : before;
            case FALSE -> Key.NEVER;
            case UNKNOWN -> before;
        };
    }

    private boolean isReading(Event event) {
        for (int i = 0; i < readingFields.size(); i++) {
            if (readingFields.get(i).read(event) != null) {
                return true;
            }
        }
        return readingFields.isEmpty();
    }

    /** An event without any of the fields still says something to {@code has}, {@code default} and the built-in fields. */
    private static List<FieldPath> readingFields(Form.Condition condition) {
        List<Expr> parts = condition.conditions().flatMap(Expr::walk).toList();
        boolean anyEventCounts = parts.stream()
                .anyMatch(part ->
                        (part instanceof Expr.Field field && field.path().isBuiltIn())
                                || part instanceof Expr.Previous
                                || (part instanceof Expr.Window window
                                        && window.value().walk().noneMatch(Expr.Field.class::isInstance))
                                || (part instanceof Expr.Call call
                                        && (call.function() == Builtin.HAS || call.function() == Builtin.DEFAULT)
                                        && call.walk().anyMatch(Expr.Field.class::isInstance)));
        return parts.stream()
                .flatMap(part ->
                        !anyEventCounts && part instanceof Expr.Field field ? Stream.of(field.path()) : Stream.empty())
                .distinct()
                .toList();
    }
}
