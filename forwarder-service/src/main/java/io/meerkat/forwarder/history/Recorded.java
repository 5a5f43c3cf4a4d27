package io.meerkat.forwarder.history;

import io.meerkat.model.event.CompositeEvent;

/**
 * A composite event in the history.
 *
 * @param seq grows with each arrival, with holes, and means something only to this replica
 */
public record Recorded(long seq, CompositeEvent event) {}
