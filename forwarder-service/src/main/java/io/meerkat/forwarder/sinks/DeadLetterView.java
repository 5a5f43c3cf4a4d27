package io.meerkat.forwarder.sinks;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.meerkat.messages.DeadLetter;
import io.meerkat.model.event.CompositeEvent;
import io.meerkat.model.value.Node;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

@JsonInclude(JsonInclude.Include.NON_NULL)
record DeadLetterView(
        String compositeId,
        String state,
        int attempts,
        SinkStatus.LastError lastError,
        @Nullable Map<String, @Nullable Object> composite) {

    static DeadLetterView of(DeadLetter letter, Optional<CompositeEvent> event) {
        return new DeadLetterView(
                letter.mark().id(),
                Node.spelling(letter.phase()),
                letter.attempts(),
                SinkStatus.LastError.of(letter.failure()),
                event.map(CompositeEvent::toDocument).orElse(null));
    }
}
