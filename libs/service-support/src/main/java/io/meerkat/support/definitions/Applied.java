package io.meerkat.support.definitions;

import io.meerkat.model.catalog.Outcome;
import io.meerkat.model.message.LogRecord.DefinitionChange;

/**
 * A change that a view has met in the log, and what it did there.
 *
 * @param epoch with {@code offset}, its place in the log, which another follower can be awaited at
 */
public record Applied(DefinitionChange change, Outcome outcome, long epoch, long offset) {}
