package io.meerkat.engine.alarm;

import io.meerkat.engine.rule.Explanation;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.engine.rule.RuleFrame;
import io.meerkat.model.definition.Form;
import io.meerkat.model.event.Event;
import io.meerkat.model.event.FieldPath;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Term;
import io.meerkat.model.expression.Truth;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a condition rule: an alarm while {@code when} holds. An unknown result changes nothing. */
public final class ConditionHandler extends AlarmHandler {
    private final Form.Condition condition;
    private final Term<RuleFrame> when;
    private final @Nullable Term<RuleFrame> clear;

    /** The data fields that the conditions read. */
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
        if (watch.reading != null && !hasAReadingField(event)) {
            onSideReport(key, watch, event, time);
            return;
        }
        watch.reading = event;
        watch.readingTime = time;
        arrive(watch, event, time);
        evaluate(key, watch, time);
    }

    /**
     * A battery report says nothing about the temperature. It is judged like any event, but unless that tells something
     * new, as under {@code has}, the reading before it stays the one that messages show and deadlines judge.
     */
    private void onSideReport(Key key, Watch watch, Event event, long time) {
        List<Truth> before = verdicts(revisit(key, watch));
        Runnable restorePrevious = rememberPrevious(watch);
        List<Truth> now = verdicts(arrive(watch, event, time));
        boolean news = IntStream.range(0, now.size())
                .anyMatch(i -> now.get(i) != Truth.UNKNOWN && now.get(i) != before.get(i));
        if (news) {
            watch.reading = event;
            watch.readingTime = time;
        }
        evaluate(key, watch, time);
        if (!news) {
            restorePrevious.run();
        }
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

    /** A hold counts from the opening. */
    @Override
    void judgeClosed(Watch watch, long time) {
        watch.holdingSince = Key.NEVER;
    }

    @Override
    long nextJudgement(Watch watch) {
        return watch.nextExpiry();
    }

    @Override
    boolean explainCause(Key key, Watch watch, Explanation explanation) {
        if (watch.reading == null) {
            explanation.say("no event of type " + condition.type() + " has arrived for this key");
            return false;
        }
        String cause = explanation.describe("when", condition.when());
        Truth truth = explanation.truth(condition.when());
        if (watch.holdingSince == Key.NEVER || truth == Truth.FALSE) {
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
        return truth != Truth.FALSE;
    }

    private static long since(long before, Truth truth, long time) {
        return switch (truth) {
            case TRUE -> before == Key.NEVER ? time : before;
            case FALSE -> Key.NEVER;
            case UNKNOWN -> before;
        };
    }

    private List<Truth> verdicts(RuleFrame frame) {
        return List.of(when.truth(frame), clear == null ? Truth.UNKNOWN : clear.truth(frame));
    }

    private boolean hasAReadingField(Event event) {
        for (int i = 0; i < readingFields.size(); i++) {
            if (readingFields.get(i).read(event) != null) {
                return true;
            }
        }
        return readingFields.isEmpty();
    }

    private static List<FieldPath> readingFields(Form.Condition condition) {
        return condition
                .conditions()
                .flatMap(Expr::walk)
                .flatMap(part ->
                        part instanceof Expr.Field field && !field.path().isBuiltIn()
                                ? Stream.of(field.path())
                                : Stream.empty())
                .distinct()
                .toList();
    }
}
