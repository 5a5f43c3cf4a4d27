package io.meerkat.engine.alarm;

import io.meerkat.engine.context.KeptEvent;
import io.meerkat.engine.rule.Explanation;
import io.meerkat.engine.rule.Key;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.definition.Schedule;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Truth;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where one key stands under an alarm rule, for people. Reading it changes nothing. */
public final class AlarmView {
    private final AlarmHandler handler;
    private final Key key;
    private final AlarmState watch;

    public AlarmView(AlarmHandler handler, Key key) {
        this.handler = handler;
        this.key = key;
        this.watch = Objects.requireNonNullElseGet(handler.state(key), () -> implied(handler, key));
    }

    /** {@link Key#NEVER} if nothing is under way. */
    public long nextDeadline() {
        return watch.pinsKey() ? handler.deadline(key, watch) : Key.NEVER;
    }

    public void explain(Explanation explanation) {
        KeptEvent reading = handler.reading(key, key.clock());
        handler.frameOn(reading, key, key.clock());
        boolean causeHolds = handler instanceof ConditionHandler conditions
                ? explainCondition(conditions.condition, reading, explanation)
                : explainSilence(((SilenceHandler) handler).silence, reading, explanation);
        if (watch.isActive()) {
            explanation.detail("alarm", handler.alarm(key, watch).toDocument());
            explanation.say(
                    "raised at " + explanation.time(watch.raisedAt) + (watch.acknowledged ? " and acknowledged" : ""));
        }
        long raise = causeHolds ? handler.raisesAt(key, watch) : Key.NEVER;
        if (raise != Key.NEVER && raise >= watch.scheduleChange) {
            explanation.say(
                    "the schedule closes at " + explanation.time(watch.scheduleChange) + ", before it can raise");
        } else if (raise != Key.NEVER) {
            boolean delayed = raise > watch.holdingSince + handler.holdMillis(key);
            explanation.say("raises at " + explanation.time(raise) + (delayed ? ", when the cooldown ends" : ""));
        }
        if (handler.clearsAt(watch) != Key.NEVER) {
            explanation.say("clears at " + explanation.time(handler.clearsAt(watch)));
        } else if (handler.remindsAt(key, watch) != Key.NEVER) {
            explanation.say("reminds at " + explanation.time(handler.remindsAt(key, watch)));
        }
    }

    AlarmState watch() {
        return watch;
    }

    /** What a state would hold, for a key that needs none. */
    private static AlarmState implied(AlarmHandler handler, Key key) {
        AlarmState watch = new AlarmState();
        Schedule schedule = handler.rule().definition().active();
        if (handler instanceof SilenceHandler) {
            watch.holdingSince = key.silentSince();
            watch.scheduleClosed = !handler.rule().isActiveAt(key.clock());
            watch.scheduleChange = schedule == null ? Key.NEVER : schedule.nextChange(key.clock());
        }
        return watch;
    }

    private boolean explainCondition(
            RuleForm.Condition condition, @Nullable KeptEvent reading, Explanation explanation) {
        if (reading == null) {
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

    private static boolean explainSilence(
            RuleForm.Silence silence, @Nullable KeptEvent reading, Explanation explanation) {
        explanation.say(
                reading == null
                        ? "this key is expected, and has never sent an event of type " + silence.type()
                        : "the last event of type " + silence.type() + " was at " + explanation.time(reading.time()));
        return true;
    }
}
