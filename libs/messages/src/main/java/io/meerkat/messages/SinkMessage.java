package io.meerkat.messages;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What forwarders tell each other about sinks, in the stream of composite events. */
public sealed interface SinkMessage extends Message {
    /** Makes the message unique, so that its sender can recognise it in the stream. */
    String id();

    /**
     * A sink was registered or changed. The first for an incarnation fixes where it starts.
     *
     * @param after where it starts, or null for this message's own place in the stream
     */
    record Defined(
            String id,
            String name,
            String incarnation,
            SinkState.Source source,
            @Nullable HistoryPosition after) implements SinkMessage {}

    /** How far some sinks have got. A dead letter is in the same message as the position that has passed it. */
    record Progress(String id, List<SinkState> sinks, List<DeadLetter> letters) implements SinkMessage {}
}
