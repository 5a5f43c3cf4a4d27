package io.meerkat.engine.alarm;

import io.meerkat.engine.context.KeptEvent;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.guard.Guard;
import io.meerkat.engine.rule.Adjustment;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.model.definition.RuleForm;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a silence rule: an alarm whose cause holds from each event until the next. A key that reports has no state, since
 * it knows itself when it was last heard; {@link Silences} gives it one when that is too long ago.
 */
public final class SilenceHandler extends AlarmHandler {
    /** An input's outage may put a silence off by this much, however short the rule's is. */
    private static final long LEAST_PATIENCE = Duration.ofSeconds(30).toMillis();

    final RuleForm.Silence silence;
    final long silentMillis;

    public SilenceHandler(Rule rule, RuleForm.Silence silence) {
        super(rule, Duration.ZERO);
        this.silence = silence;
        this.silentMillis = silence.silentFor().toMillis();
    }

    /** Keys that the rule watches even if they have sent nothing. */
    public List<String> expectedKeys() {
        return silence.expect();
    }

    /** Counts a key's silence from now, unless something is under way for it. */
    public void watchFromNow(Key key) {
        if (!knows(key)) {
            drop(key, "");
        }
        if (state(key) == null) {
            // An outage that is over has no part in it.
            long earlier = key.whyUnheard() == null ? holdMillis(key) - silentMillis : 0;
            start(key, attach(key, newState()), key.clock() - earlier, key.clock());
        }
    }

    @Override
    public List<Guard> startGuards(String type) {
        return List.of();
    }

    /** Whether the key's silence counts, and is for {@link Silences} to time. */
    boolean awaits(Key key) {
        return key.heard() >= rule.since() && !rule.isOwed() && state(key) == null;
    }

    void onSilent(Key key, long time) {
        AlarmState watch = begin(key);
        if (watch != null) {
            start(key, watch, key.silentSince(), time);
        }
    }

    @Override
    protected @Nullable AlarmState onEvent(Key key, @Nullable AlarmState watch, RuleFrame frame) {
        if (watch != null) {
            clear(key, watch, frame.time(), null);
            if (watch.neededUntil() > frame.time()) {
                watch.holdingSince = key.silentSince();
                evaluate(key, watch, frame, frame.time());
            } else {
                watch.holdingSince = Key.NEVER;
                watch.closed = false;
                watch.forgetPast();
            }
        }
        return watch;
    }

    @Override
    protected void onAdjustment(Key key, AlarmState watch, Adjustment adjustment) {
        super.onAdjustment(key, watch, adjustment);
        if (adjustment instanceof Adjustment.Gap gap) {
            watch.holdingSince = Key.shifted(watch.holdingSince, gap.millis());
        }
    }

    /** A device whose input is down may be well, but a building that has lost power takes its broker with it. */
    @Override
    long holdMillis(Key key) {
        long patience = Math.max(silentMillis, LEAST_PATIENCE);
        return silentMillis + (key.whyUnheard() != null ? patience : Math.min(key.outage(), patience));
    }

    @Override
    @Nullable
    String circumstance(Key key) {
        return key.whyUnheard();
    }

    @Override
    @Nullable
    KeptEvent reading(Key key, long time) {
        return key.lastSample();
    }

    /** Only an event ends a silence. */
    @Override
    void judge(AlarmState watch, RuleFrame frame, long time) {}

    /** Silence goes on while the schedule is closed, or one longer than the opening hours could never be raised. */
    @Override
    void judgeClosed(AlarmState watch, RuleFrame frame, long time) {
        watch.closed = true;
        if (watch.isActive()) {
            watch.holdingSince = time - silentMillis;
        }
    }

    private void start(Key key, AlarmState watch, long since, long time) {
        watch.holdingSince = since;
        evaluate(key, watch, rule.frame(), time);
        review(key, watch);
    }
}
