package io.meerkat.engine.alarm;

import io.meerkat.engine.context.KeptEvent;
import io.meerkat.engine.context.KeyHistory;
import io.meerkat.engine.rule.ExplanationBuilder;
import io.meerkat.engine.rule.Key;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.definition.Schedule;
import io.meerkat.model.event.Acknowledgement;
import io.meerkat.model.expression.Expr;
import io.meerkat.model.expression.Truth;
import io.meerkat.model.value.Node;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Says in words where one key stands under a condition or a silence rule. It changes no state. */
public final class AlarmExplainer {
    private final AlarmHandler handler;
    private final Key key;
    private final AlarmState state;

    public AlarmExplainer(AlarmHandler handler, Key key) {
        this.handler = handler;
        this.key = key;
        this.state = Objects.requireNonNullElseGet(handler.state(key), () -> implied(handler, key));
    }

    /** When the alarm will next be raised, reminded of or cleared if no event comes, or else {@link Key#NEVER}. */
    public long nextDeadline() {
        return state.pinsKey() ? handler.deadline(key, state) : Key.NEVER;
    }

    /** The key's alarm, if it is active. */
    public @Nullable Alarm alarm() {
        return state.isActive() ? handler.alarm(key, state) : null;
    }

    public void explain(ExplanationBuilder explanation) {
        if (state.holders != null) {
            explanation.say("a shard judges this key, and can say more");
            if (state.isActive()) {
                explanation.say("raised at " + explanation.time(state.raisedAt) + answer());
            }
            return;
        }
        KeptEvent reading = handler.reading(key, key.clock());
        handler.frameOn(reading, key, key.clock());
        boolean causeHolds = handler instanceof ConditionHandler conditions
                ? explainCondition(conditions.condition, reading, explanation)
                : explainSilence(((SilenceHandler) handler).silence, reading, explanation);
        if (state.isActive()) {

            explanation.say("raised at " + explanation.time(state.raisedAt) + answer());
            if (state.inhibitedBy != null) {
                explanation.say("it is kept quiet while " + state.inhibitedBy + " is active");
            }
        }
        long raise = causeHolds ? handler.raisesAt(key, state) : Key.NEVER;
        if (raise != Key.NEVER && raise >= state.scheduleChange) {
            explanation.say(
                    "the schedule closes at " + explanation.time(state.scheduleChange) + ", before it can raise");
        } else if (raise != Key.NEVER) {
            boolean delayed = raise > state.holdingSince + handler.holdMillis(key);
            explanation.say("raises at " + explanation.time(raise) + (delayed ? ", when the cooldown ends" : ""));
        }
        if (handler.clearsAt(state) != Key.NEVER) {
            explanation.say("clears at " + explanation.time(handler.clearsAt(state)));
        } else if (handler.remindsAt(key, state) != Key.NEVER) {
            explanation.say("reminds at " + explanation.time(handler.remindsAt(key, state)));
        }
        if (handler instanceof ConditionHandler conditions) {
            explainCrossing(conditions.condition.when(), reading, explanation);
        }
    }

    private String answer() {
        Acknowledgement answer = state.acknowledgement;
        return answer == null ? "" : " and acknowledged" + (answer.by() == null ? "" : " by " + answer.by());
    }

    AlarmState state() {
        return state;
    }

    /** A key with nothing under way has no state stored, so this makes up the one that it would have. */
    private static AlarmState implied(AlarmHandler handler, Key key) {
        AlarmState state = new AlarmState();
        Schedule schedule = handler.rule().definition().active();
        if (handler instanceof SilenceHandler) {
            state.holdingSince = key.silentSince();
            state.scheduleClosed = !handler.rule().isActiveAt(key.clock());
            state.scheduleChange = schedule == null ? Key.NEVER : schedule.nextChange(key.clock());
        }
        return state;
    }

    private boolean explainCondition(
            RuleForm.Condition condition, @Nullable KeptEvent reading, ExplanationBuilder explanation) {
        if (reading == null) {
            explanation.say("no event of type " + condition.type() + " has arrived for this key");
            return false;
        }
        String cause = explanation.describe("when", condition.when());
        Truth truth = explanation.truth(condition.when());
        if (state.holdingSince == Key.NEVER || truth == Truth.FALSE) {
            explanation.say(cause);
        } else {
            String joint = truth == Truth.TRUE ? " since " : ", which does not end the hold that began at ";
            explanation.say(cause + joint + explanation.time(state.holdingSince));
        }
        Expr remedy = condition.clear();
        if (remedy != null) {
            String words = explanation.describe("clear", remedy);
            if (state.isActive() && truth != Truth.TRUE) {
                explanation.say("for clear, " + words);
            }
        }
        return truth != Truth.FALSE;
    }

    /** The engine looks ahead only as far as a window's next expiry, so a later crossing goes unsaid. */
    private void explainCrossing(Expr when, @Nullable KeptEvent reading, ExplanationBuilder explanation) {
        KeyHistory history = key.history();
        long crossing = history == null || key.isInRound() ? Key.NEVER : history.nextCrossing();
        if (crossing != Key.NEVER && ((ConditionHandler) handler).movesWithTime()) {
            Truth now = explanation.truth(when);
            handler.frameOn(reading, key, crossing);
            Truth then = explanation.truth(when);
            handler.frameOn(reading, key, key.clock());
            if (then != now && then != Truth.UNKNOWN) {
                explanation.say("with no further event it becomes " + Node.spelling(then) + " at "
                        + explanation.time(crossing));
            }
        }
    }

    private static boolean explainSilence(
            RuleForm.Silence silence, @Nullable KeptEvent reading, ExplanationBuilder explanation) {
        explanation.say(
                reading == null
                        ? "this key is expected, and has never sent an event of type " + silence.type()
                        : "the last event of type " + silence.type() + " was at " + explanation.time(reading.time()));
        return true;
    }
}
