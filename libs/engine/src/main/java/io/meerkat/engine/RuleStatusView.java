package io.meerkat.engine;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.meerkat.engine.rule.RuleCountsView;
import org.jspecify.annotations.Nullable;

/**
 * One rule at a glance.
 *
 * @param keys how many keys it knows
 * @param openRuns its open runs, over all its keys
 * @param activeAlarms its active alarms, over all its keys
 * @param suspended why it is stopped until it is changed, if it is
 */
public record RuleStatusView(
        int keys,
        int openRuns,
        int activeAlarms,
        @Nullable String suspended,
        @JsonUnwrapped RuleCountsView counts) {}
