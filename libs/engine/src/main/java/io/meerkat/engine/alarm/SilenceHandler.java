package io.meerkat.engine.alarm;

import io.meerkat.engine.context.KeptEvent;
import io.meerkat.engine.context.RuleFrame;
import io.meerkat.engine.guard.Guard;
import io.meerkat.engine.rule.Adjustment;
import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.Rule;
import io.meerkat.model.definition.RuleForm;
import io.meerkat.model.enrichment.Enrichment;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a silence rule, whose alarm is raised when a key has sent no event for too long. A key that reports in time
 * needs no state, because the key itself knows when it last did. {@link SilenceRules} calls this handler when that is
 * too long ago.
 */
public final class SilenceHandler extends AlarmHandler {
    /** An input outage may postpone a silence by at least this much, however short the rule's {@code silentFor} is. */
    private static final long MIN_OUTAGE_GRACE = Duration.ofSeconds(30).toMillis();

    final RuleForm.Silence silence;
    final long silentMillis;
    private List<String> expectedKeys;

    public SilenceHandler(Rule rule, RuleForm.Silence silence) {
        super(rule, Duration.ZERO);
        this.silence = silence;
        this.silentMillis = silence.silentFor().toMillis();
        this.expectedKeys = expectedKeysUnder(rule.context().enrichment());
    }

    /** Returns the keys that the rule watches even if they have sent nothing. */
    public List<String> expectedKeys() {
        return expectedKeys;
    }

    /** Returns the keys that the rule would expect with other tables. */
    public List<String> expectedKeysUnder(Enrichment enrichment) {
        return rule.definition()
                .expectedTable()
                .flatMap(enrichment::table)
                .map(table -> ExpectedRows.keys(rule.definition(), table, enrichment))
                .orElse(silence.expect());
    }

    public void setExpectedKeys(List<String> keys) {
        expectedKeys = keys;
    }

    /** Counts a key's silence from now, unless the key already has a state for this rule. */
    public void startFromNow(Key key) {
        if (!tracks(key)) {
            drop(key, "");
        }
        if (state(key) == null) {
            // An outage that is already over must not postpone this silence.
            long earlier = key.outageReason() == null ? holdMillis(key) - silentMillis : 0;
            start(key, attach(key, newState()), key.clock() - earlier, key.clock());
        }
    }

    @Override
    public List<Guard> startGuards(String type) {
        return List.of();
    }

    /**
     * Returns whether the rule tracks the key but has no state for it, so that {@link SilenceRules} times its silence.
     */
    boolean isTimedByKey(Key key) {
        return key.lastOrdinal() >= rule.createdOrdinal() && !rule.needsReevaluation() && state(key) == null;
    }

    void onSilent(Key key, long time) {
        AlarmState state = tryAttach(key);
        if (state != null) {
            start(key, state, key.silentSince(), time);
        }
    }

    @Override
    protected @Nullable AlarmState onEvent(Key key, @Nullable AlarmState state, RuleFrame frame) {
        if (state != null && state.holders == null && !key.isOnRepeat()) {
            clear(key, state, frame.time(), null);
            if (state.neededUntil() > frame.time()) {
                state.holdingSince = key.silentSince();
                update(key, state, frame, frame.time());
            } else {
                state.holdingSince = Key.NEVER;
                state.scheduleClosed = false;
                state.releaseRetention();
            }
        }
        return state;
    }

    @Override
    protected void onAdjustment(Key key, AlarmState state, Adjustment adjustment) {
        super.onAdjustment(key, state, adjustment);
        if (adjustment instanceof Adjustment.ListeningGap gap) {
            state.holdingSince = Key.shifted(state.holdingSince, gap.millis());
        }
    }

    /**
     * Postpones the alarm during an outage, because a device whose input is down may be well. The delay is limited,
     * because a building that has lost power loses its broker too.
     */
    @Override
    long holdMillis(Key key) {
        long grace = Math.max(silentMillis, MIN_OUTAGE_GRACE);
        return silentMillis + (key.outageReason() != null ? grace : Math.min(key.outageMillis(), grace));
    }

    @Override
    @Nullable
    String raiseReason(Key key) {
        return key.outageReason();
    }

    @Override
    @Nullable
    KeptEvent reading(Key key, long time) {
        return key.lastKept();
    }

    /** Does nothing, because only an event ends a silence. */
    @Override
    void evaluate(AlarmState state, RuleFrame frame, long time) {}

    /**
     * Keeps counting the silence while the schedule is closed, or one longer than the opening hours could never be
     * raised.
     */
    @Override
    void evaluateWhileClosed(AlarmState state, RuleFrame frame, long time) {
        state.scheduleClosed = true;
        if (state.isActive()) {
            state.holdingSince = time - silentMillis;
        }
    }

    private void start(Key key, AlarmState state, long since, long time) {
        state.holdingSince = since;
        update(key, state, rule.frame(), time);
        refresh(key, state);
    }
}
