package io.meerkat.messages;

import io.meerkat.model.Digest;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.event.Fields;
import java.util.Map;

/**
 * Says that an active alarm has gone quiet or is to be heard again, for the sinks that show which alarms stand. It
 * travels and is stored among the composite events, so it keeps its place between a raise and a clear. No rule, other
 * sink or reader of the history sees it.
 */
public enum AlarmNotice {
    MUTED,
    INHIBITED,
    HEARD;

    /** The event that carries a notice. It has an id for its place in the log, and only names the alarm. */
    public static CompositeEvent carrier(Position position, String rule, String key, String alarmId, long at) {
        String id = new Digest()
                .add(alarmId)
                .add(position.epoch())
                .add(position.offset())
                .add(position.index())
                .toId();
        return new CompositeEvent(
                id,
                rule,
                0,
                key,
                Map.of(),
                key,
                CompositeEvent.State.REMINDER,
                at,
                at,
                "info",
                "the alarm has been muted, inhibited or released",
                Fields.EMPTY,
                Map.of(),
                Map.of(),
                alarmId,
                null,
                Map.of(),
                Map.of());
    }
}
