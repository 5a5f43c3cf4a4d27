package io.meerkat.bus.protocol;

import org.jspecify.annotations.Nullable;

/**
 * A message as it is stored, before repeats are dropped.
 *
 * @param epoch the epoch of a reader that starts here: the stream's time of birth if it is known, else the send time
 * @param loss what is known to be missing just before this message
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies are large and never compared.
public record Entry(
        long offset,
        Stamp stamp,
        byte[] body,
        long epoch,
        @Nullable String loss) {}
