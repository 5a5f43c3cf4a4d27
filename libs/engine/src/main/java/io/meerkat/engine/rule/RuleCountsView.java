package io.meerkat.engine.rule;

import java.util.Map;

/**
 * What a rule has done and passed over.
 *
 * @param fired composite events given
 * @param late events that came after a newer one of their source
 * @param wrongClock events whose device time was replaced by that of their arrival
 * @param withoutKey events that lacked a field of {@code per}
 * @param suppressed matches dropped by a cooldown or a mute
 * @param shedRuns runs lost to a limit
 * @param shedMatches matches lost to a limit
 * @param shedKeys keys shed or turned away at {@code maxKeys}
 * @param shedValues values that left a full window early
 * @param shedForBudget state lost to the site's budget
 * @param refusedAlarms raises put off because the budget had no room for another alarm
 * @param postponed reminders and raises put off by a flood
 * @param throttled how often release 0.1.0 left the rule out under load. Later releases leave no rule out.
 * @param unknown by field, the events in which it was missing or unusable
 */
public record RuleCountsView(
        long fired,
        long late,
        long wrongClock,
        long withoutKey,
        long suppressed,
        long shedRuns,
        long shedMatches,
        long shedKeys,
        long shedValues,
        long shedForBudget,
        long refusedAlarms,
        long postponed,
        long throttled,
        Map<String, Long> unknown) {}
