package io.meerkat.engine.alarm;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.model.event.Acknowledgement;
import org.jspecify.annotations.Nullable;

/**
 * An active alarm that is on its way to the shard that now hears its key.
 *
 * @param key as {@link Key#id} gives it
 * @param activeMillis for how long it has been active
 * @param heldBackBy the rule that inhibited its raise, if the raise's actions are still owed
 * @param claimedAt from a shard, the time in the claim that it answers, which is by the claimant's own clock
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Handover(
        String rule,
        String key,
        long activeMillis,
        @Nullable Acknowledgement acknowledgement,
        @Nullable String heldBackBy,
        @Nullable Long claimedAt) {}
