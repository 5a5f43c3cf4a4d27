package io.meerkat.engine.alarm;

import io.meerkat.engine.rule.Key;
import io.meerkat.engine.rule.RuleHandler;
import java.util.Collection;
import java.util.Comparator;
import java.util.function.BiConsumer;

/** The silence rules of one partition, shortest first, so that a key has one deadline however many there are. */
public final class SilenceRules {
    private final SilenceHandler[] rules;

    public SilenceRules(Collection<RuleHandler<?>> handlers) {
        rules = RuleHandler.only(SilenceHandler.class, handlers)
                .filter(handler -> handler.rule().isRunning())
                .sorted(Comparator.comparingLong(handler -> handler.silentMillis))
                .toArray(SilenceHandler[]::new);
    }

    /** Returns the earliest time at which a key that has just sent an event can have been silent for too long. */
    public long earliestAfterEvent(Key key) {
        return rules.length == 0 ? Key.NEVER : key.silentSince() + rules[0].silentMillis;
    }

    /** Returns when the key will next have been silent for too long, among the rules that have no state for it. */
    public long nextDeadline(Key key) {
        for (SilenceHandler rule : rules) {
            if (rule.isTimedByKey(key)) {
                return key.silentSince() + rule.holdMillis(key);
            }
        }
        return Key.NEVER;
    }

    /**
     * Calls each rule for which the key has been silent for too long by {@code time}. {@code runner} runs each call.
     */
    public void fire(Key key, long time, BiConsumer<RuleHandler<?>, Runnable> runner) {
        for (int i = 0; i < rules.length && key.silentSince() + rules[i].holdMillis(key) <= time; i++) {
            SilenceHandler rule = rules[i];
            if (rule.isTimedByKey(key)) {
                runner.accept(rule, () -> rule.onSilent(key, time));
            }
        }
    }

    /** Returns whether one of the rules tracks the key, and so would miss a silence if the key were evicted. */
    public boolean anyTracks(Key key) {
        for (SilenceHandler rule : rules) {
            if (rule.tracks(key)) {
                return true;
            }
        }
        return false;
    }
}
