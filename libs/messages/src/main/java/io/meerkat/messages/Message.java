package io.meerkat.messages;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.meerkat.model.event.CompositeEvent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Anything that travels between services. */
public sealed interface Message
        permits LogRecord,
                Signal,
                SinkMessage,
                AuditEntry,
                Message.Composite,
                Message.Composites,
                Message.Marker,
                Message.Claim {
    /**
     * A composite event on its way to history and the sinks.
     *
     * @param notice if there is one, the event only carries it
     */
    record Composite(
            Position position,
            CompositeEvent event,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            AlarmNotice notice)
            implements Message {

        public Composite(Position position, CompositeEvent event) {
            this(position, event, null);
        }
    }

    /** Composite events in order, as a producer sends them. */
    record Composites(@JsonProperty("waybill") BatchHeader header, List<Composite> composites)
            implements Message, Batch {
        @Override
        public int size() {
            return composites.size();
        }
    }

    /**
     * Takes or renews a lease. Of those in a stream, the last wins.
     *
     * @param sentAt on the replica's own monotonic clock
     */
    record Claim(String lease, String replica, long sentAt) implements Message {}

    /** A stream cannot be asked for its end, so a reader publishes one of these and has caught up when it meets it. */
    record Marker(String id) implements Message {}
}
