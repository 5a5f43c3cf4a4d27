package io.meerkat.sequencer;

import io.meerkat.messages.LogRecord.EventBatch;
import io.meerkat.messages.Stamp;
import org.jspecify.annotations.Nullable;

/**
 * One step of the sequencer's output: time has moved on, perhaps to a batch of events.
 *
 * @param now elapsed time, which starts at 0 and never goes back
 * @param wall the site's wall clock at {@code now}
 * @param gap for how long no receiver was running just before
 * @param step by how much the site's wall clock has been set forward since the last release
 * @param batch never a repeat, and stamped by the site's wall clock if its receiver's is wrong
 * @param straggler the batch comes from a spool, well after time has passed its acceptance
 * @param stamp says which inputs are connected; null if it is too old to say
 */
public record Release(
        long now,
        long wall,
        long gap,
        long step,
        @Nullable EventBatch batch,
        boolean straggler,
        @Nullable Stamp stamp) {}
