package io.meerkat.replication.definitions;

import io.meerkat.messages.LogRecord.DefinitionChange;
import io.meerkat.messages.catalog.Outcome;

/**
 * A change that a view has met in the log, and what it did there.
 *
 * @param epoch with {@code offset}, its place in the log, which another follower can be awaited at
 */
public record AppliedChange(DefinitionChange change, Outcome outcome, long epoch, long offset) {}
