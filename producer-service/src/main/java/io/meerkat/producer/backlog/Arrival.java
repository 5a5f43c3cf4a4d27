package io.meerkat.producer.backlog;

import io.meerkat.messages.execution.Cause;
import java.util.List;

/**
 * A FINAL on its way into the backlog.
 *
 * @param event a {@code Message.Composite} as JSON, which takes a fraction of the memory of its objects
 * @param served what {@link Backlog#served} was when it was read
 */
public record Arrival(Cause cause, List<String> actions, String event, boolean backdated, long served) {}
