package io.meerkat.model.message;

import io.meerkat.model.event.CompositeEvent;

/** Anything that travels between services. */
public sealed interface Message permits LogRecord, Signal, Message.Composite, Message.Marker {
    /** A composite event on its way to history and the sinks. */
    record Composite(Position position, CompositeEvent event) implements Message {}

    /** A stream cannot be asked for its end, so a reader publishes one of these and has caught up when it meets it. */
    record Marker(String id) implements Message {}
}
